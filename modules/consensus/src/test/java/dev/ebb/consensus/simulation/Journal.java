package dev.ebb.consensus.simulation;

import dev.ebb.consensus.setup.Acknowledge;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.Timeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A string to which clients append tokens. A later write hides nothing in it, so its end state shows each one's fate. */
public final class Journal {
    private record Exchange(Object term, long sentNanos, long answeredNanos) {}

    /** The reply to each token's APPEND, or null for none. */
    private final Map<String, @Nullable Reply> replies = new LinkedHashMap<>();

    private final Map<String, Exchange> exchanges = new HashMap<>();
    private final Timeline time;
    private final String key;
    private final Consumer<GroupSighting> sightings;
    private final Acknowledge acknowledge;

    public Journal(Timeline time, String key, Acknowledge acknowledge, Consumer<GroupSighting> sightings) {
        this.time = time;
        this.key = key;
        this.acknowledge = acknowledge;
        this.sightings = sightings;
    }

    public void append(Caller caller) {
        String token = "<" + replies.size() + ">";
        replies.put(token, null);
        long sentNanos = time.nanos();
        caller.post(List.of("APPEND", key, token), reply -> {
            replies.put(token, reply);
            exchanges.put(token, new Exchange(caller.serversTerm(), sentNanos, time.nanos()));
        });
    }

    public void check(String text) {
        List<Exchange> lost = new ArrayList<>();
        replies.forEach((token, reply) -> {
            int at = text.indexOf(token);
            Referee.check(at == text.lastIndexOf(token), () -> "journal: " + token + " has run twice");
            if (reply == null) {
                sightings.accept(
                        at < 0 ? GroupSighting.UNANSWERED_WRITE_DROPPED : GroupSighting.UNANSWERED_WRITE_COMMITTED);
            } else if (reply instanceof Reply.Failure) {
                Referee.check(at < 0, () -> "journal: " + token + " has run, though it was told " + reply.text());
                if (reply.text().contains("did not run")) {
                    sightings.accept(GroupSighting.HELD_COMMAND_DISMISSED);
                }
            } else if (at < 0 && acknowledge == Acknowledge.LEADER) {
                lost.add(exchanges.get(token));
            } else {
                Referee.check(at >= 0, () -> "journal: " + token + " was acknowledged, and is lost");
                Referee.check(
                        at + token.length() == reply.number(),
                        () -> "journal: " + token + " was told that it ends at " + reply.number() + " of " + text);
            }
        });
        lost.forEach(first -> lost.forEach(last -> checkWithinLag(first, last)));
    }

    /** All that a term loses has run within half an election time-out. */
    private void checkWithinLag(Exchange first, Exchange last) {
        sightings.accept(GroupSighting.EARLY_ACKNOWLEDGED_WRITE_LOST);
        Referee.check(
                !first.term.equals(last.term) || last.sentNanos - first.answeredNanos <= SimulatedGroup.TIMEOUT / 2,
                () -> "journal: both " + first + " and " + last + " were acknowledged, and are lost");
    }
}
