package dev.ebb.consensus.simulation;

import dev.ebb.resp.Reply;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A string to which clients append tokens. A later write hides nothing in it, so its end state shows each one's fate. */
final class Journal {
    static final String KEY = "journal";

    /** The reply to each token's APPEND, or null for none. */
    private final Map<String, @Nullable Reply> replies = new LinkedHashMap<>();

    private final SimulatedGroup group;

    Journal(SimulatedGroup group) {
        this.group = group;
    }

    void append(Caller caller) {
        String token = "<" + replies.size() + ">";
        replies.put(token, null);
        caller.post(List.of("APPEND", KEY, token), reply -> replies.put(token, reply));
    }

    void check(String text) {
        replies.forEach((token, reply) -> {
            int at = text.indexOf(token);
            Referee.check(at == text.lastIndexOf(token), () -> "journal: " + token + " has run twice");
            if (reply == null) {
                group.sight(at < 0 ? GroupSighting.UNANSWERED_WRITE_DROPPED : GroupSighting.UNANSWERED_WRITE_COMMITTED);
            } else if (reply instanceof Reply.Failure) {
                Referee.check(at < 0, () -> "journal: " + token + " has run, though it was told " + reply.text());
                group.sightIf(reply.text().contains("did not run"), GroupSighting.HELD_COMMAND_DISMISSED);
            } else {
                Referee.check(at >= 0, () -> "journal: " + token + " was acknowledged, and is lost");
                Referee.check(
                        at + token.length() == reply.number(),
                        () -> "journal: " + token + " was told that it ends at " + reply.number() + " of " + text);
            }
        });
    }
}
