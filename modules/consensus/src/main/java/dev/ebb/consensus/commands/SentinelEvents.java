package dev.ebb.consensus.commands;

import static java.util.Objects.requireNonNullElse;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.Executor;
import dev.ebb.commands.Session;
import dev.ebb.commands.clients.ClientLibrary;
import dev.ebb.commands.pubsub.Broker;
import dev.ebb.consensus.status.GroupStatus;
import dev.ebb.consensus.status.MemberStatus;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Publishes Sentinel's events: {@code +switch-master} when another leader has begun to serve, and {@code +sdown} and
 * {@code -sdown} when a follower stops or starts being fit for reads. No client may publish these.
 *
 * <p>ioredis before 6.1 ends for good if {@code +switch-master} reaches it while it is looking for the leader, as it is
 * whenever the old leader has closed its connection. So it is told late. By then it has either found the new leader and
 * dropped its subscription, or it still waits on a leader that has gone silent, and needs the message.
 */
public final class SentinelEvents {
    private static final Slice SWITCH = Slice.of("+switch-master");

    /** The events of Sentinel on which some client library reconnects, or looks at the group again. */
    private static final List<String> EVENTS = List.of("""
            +switch-master +sdown -sdown +odown -odown +slave +sentinel +elected-leader +reset-master +role-change \
            +convert-to-slave +slave-reconf-done +replica-reconf-done +failover-end +failover-end-for-timeout \
            +fix-slave-config failover-end failover-end-for-timeout fix-slave-config""".split(" "));

    private static final Pattern FRAGILE_IOREDIS_VERSIONS = Pattern.compile("(5|6\\.0)\\..*");

    /** ioredis pauses for at most a second between two rounds of its search. */
    private static final long IOREDIS_DELAY_MS = 3000;

    private static final long SURVEY_INTERVAL_MS = 100;

    /** @param lastSessionId of the connections at the time of the switch. Later ones know of it already. */
    private record LateSwitch(Slice message, long lastSessionId, long dueMs) {}

    private final Set<String> downFollowers = new HashSet<>();
    private final GroupView group;
    private final Broker broker;
    private final Executor executor;
    private final Clock clock;
    private final LettuceDetour detour;
    private @Nullable String surveyedLeaderName;
    private long nextSurveyMs = Long.MIN_VALUE;
    private @Nullable MemberStatus announced;
    private @Nullable LateSwitch lateSwitch;

    public SentinelEvents(GroupView group, Broker broker, Executor executor) {
        this.group = group;
        this.broker = broker;
        this.executor = executor;
        clock = executor.keyspace().clock();
        detour = new LettuceDetour(executor, clock);
        broker.reserve(EVENTS);
    }

    /** Runs in every turn. A change of leader shows at once, and anything else within a survey's interval. */
    public void review() {
        if (clock.monotonicMs() < nextSurveyMs && Objects.equals(group.leaderName(), surveyedLeaderName)) {
            return;
        }
        surveyedLeaderName = group.leaderName();
        nextSurveyMs = clock.monotonicMs() + SURVEY_INTERVAL_MS;
        GroupStatus status = group.survey();
        MemberStatus leader = status.leader().orElse(null);
        detour.review(status);
        if (leader == null) {
            postponeLateSwitch();
            return;
        }
        if (announced == null || !announced.name().equals(leader.name())) {
            announceSwitch(leader);
        }
        announceLateSwitch();
        status.followers().forEach(follower -> announceFitness(follower, leader));
    }

    private void announceSwitch(MemberStatus leader) {
        // A node that has just started knows no earlier leader, but its subscribers may.
        MemberStatus old = requireNonNullElse(announced, leader);
        Slice message =
                Slice.of(String.join(" ", Discovery.NAME, old.host(), old.port(), leader.host(), leader.port()));
        broker.publish(SWITCH, message, session -> !isFragile(session));
        announced = leader;
        long lastSessionId = executor.clients().keySet().stream().reduce(0L, Math::max);
        lateSwitch = new LateSwitch(message, lastSessionId, clock.monotonicMs() + IOREDIS_DELAY_MS);
    }

    private void postponeLateSwitch() {
        if (lateSwitch != null) {
            lateSwitch = new LateSwitch(
                    lateSwitch.message, lateSwitch.lastSessionId, clock.monotonicMs() + IOREDIS_DELAY_MS);
        }
    }

    private void announceLateSwitch() {
        LateSwitch late = lateSwitch;
        if (late != null && clock.monotonicMs() >= late.dueMs) {
            lateSwitch = null;
            broker.publish(SWITCH, late.message, session -> isFragile(session) && session.id() <= late.lastSessionId);
        }
    }

    private void announceFitness(MemberStatus follower, MemberStatus leader) {
        if (follower.isFit() ? downFollowers.remove(follower.name()) : downFollowers.add(follower.name())) {
            String subject = String.join(" ", "slave", follower.name(), follower.host(), follower.port());
            String master = String.join(" ", Discovery.NAME, leader.host(), leader.port());
            broker.publish(Slice.of(follower.isFit() ? "-sdown" : "+sdown"), Slice.of(subject + " @ " + master));
        }
    }

    private static boolean isFragile(Session session) {
        return ClientLibrary.nameOf(session).startsWith("ioredis")
                && FRAGILE_IOREDIS_VERSIONS
                        .matcher(ClientLibrary.versionOf(session))
                        .matches();
    }
}
