package dev.ebb.consensus.simulation;

import dev.ebb.consensus.setup.Acknowledge;
import dev.ebb.resp.Reply;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A string to which clients append tokens. A later write hides nothing in it, so its end state shows each one's fate. */
final class Journal {
    static final String KEY = "journal";

    private record Exchange(long term, long sentNanos, long answeredNanos) {}

    /** The reply to each token's APPEND, or null for none. */
    private final Map<String, @Nullable Reply> replies = new LinkedHashMap<>();

    private final Map<String, Exchange> exchanges = new HashMap<>();
    private final SimulatedGroup group;
    private final Acknowledge acknowledge;

    Journal(SimulatedGroup group, Acknowledge acknowledge) {
        this.acknowledge = acknowledge;
        this.group = group;
    }

    void append(Caller caller) {
        String token = "<" + replies.size() + ">";
        replies.put(token, null);
        long sentNanos = group.time().nanos();
        caller.post(List.of("APPEND", KEY, token), reply -> {
            replies.put(token, reply);
            exchanges.put(
                    token,
                    new Exchange(caller.serversTerm(), sentNanos, group.time().nanos()));
        });
    }

    void check(String text) {
        List<Exchange> lost = new ArrayList<>();
        replies.forEach((token, reply) -> {
            int at = text.indexOf(token);
            Referee.check(at == text.lastIndexOf(token), () -> "journal: " + token + " has run twice");
            if (reply == null) {
                group.sight(at < 0 ? GroupSighting.UNANSWERED_WRITE_DROPPED : GroupSighting.UNANSWERED_WRITE_COMMITTED);
            } else if (reply instanceof Reply.Failure) {
                Referee.check(at < 0, () -> "journal: " + token + " has run, though it was told " + reply.text());
                group.sightIf(reply.text().contains("did not run"), GroupSighting.HELD_COMMAND_DISMISSED);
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
        group.sight(GroupSighting.EARLY_ACKNOWLEDGED_WRITE_LOST);
        Referee.check(
                first.term != last.term || last.sentNanos - first.answeredNanos <= SimulatedGroup.TIMEOUT / 2,
                () -> "journal: both " + first + " and " + last + " were acknowledged, and are lost");
    }
}
