package dev.ebb.consensus.simulation;

import dev.ebb.consensus.Member;
import dev.ebb.consensus.setup.Acknowledge;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.Timeline;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Numbered messages, and a subscriber on every process. None may hear one twice, or one that is older than its process. */
final class Announcements {
    private static final String CHANNEL = "announcements";

    private record Publication(long term, long acknowledgedNanos) {}

    private final Map<String, Publication> acknowledged = new HashMap<>();
    private final Map<GroupMachine, Subscriber> subscribers = new HashMap<>();
    private final SimulatedGroup group;
    private final Acknowledge acknowledge;
    private final Timeline time;

    private int count;

    Announcements(SimulatedGroup group, Acknowledge acknowledge) {
        this.acknowledge = acknowledge;
        this.group = group;
        time = group.time();
    }

    /** The connection must be one on which ROLE has said master. */
    void publish(Caller caller, Member leader) {
        String message = Integer.toString(count++);
        caller.post(List.of("PUBLISH", CHANNEL, message), reply -> {
            // A message that is acknowledged early may commit after a process has started.
            if (reply instanceof Reply.Int && acknowledge == Acknowledge.MAJORITY) {
                acknowledged.put(message, new Publication(leader.view().term(), time.nanos()));
            }
        });
    }

    /** Subscribes wherever a process is new, or has closed the connection. */
    void subscribeEverywhere() {
        for (MemberProcess process : group.processes()) {
            subscribers
                    .compute(
                            process.machine(),
                            (machine, last) -> last != null && last.process == process ? last : new Subscriber(process))
                    .connect();
        }
    }

    private final class Subscriber {
        private final Set<String> heard = new HashSet<>();
        private final MemberProcess process;
        private @Nullable Caller caller;

        Subscriber(MemberProcess process) {
            this.process = process;
        }

        void connect() {
            if (caller == null || !caller.isOpen()) {
                caller = process.connect();
                caller.post(List.of("SUBSCRIBE", CHANNEL), reply -> {});
                caller.onPush(push -> hear(push.items().get(2).text()));
            }
        }

        /** A process that first meets a deposed leader cannot know that a later leader's messages are old. */
        private void hear(String message) {
            Publication publication = acknowledged.get(message);
            boolean isOld = publication != null
                    && publication.acknowledgedNanos() < process.startNanos()
                    && publication.term() <= process.raft().firstLeadersTerm();
            Referee.check(
                    heard.add(message) && !isOld,
                    () -> "replay: " + process + " publishes message " + message + " again");
            group.sightIf(!process.member().view().isLeading(), GroupSighting.MESSAGE_DELIVERED_BY_FOLLOWER);
        }
    }
}
