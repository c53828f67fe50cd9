package dev.ebb.client;

import dev.ebb.base.slots.HashSlots;
import dev.ebb.resp.Reply;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A cluster's answer that a command belongs to another node.
 *
 * @param isAsk whether that holds only for this one command, which must then follow an ASKING
 */
public record Redirect(boolean isAsk, int slot, HostPort node) {
    private static final Pattern ERROR = Pattern.compile("(MOVED|ASK) (\\d{1,5}) (\\S*):(\\d{1,5})");

    /** @param sender the node that gave the reply. A redirect with no host means that node's host. */
    public static Optional<Redirect> in(Reply reply, HostPort sender) {
        Matcher parts = ERROR.matcher(reply instanceof Reply.Failure ? reply.text() : "");
        if (!parts.matches() || Integer.parseInt(parts.group(2)) >= HashSlots.COUNT) {
            return Optional.empty();
        }
        String host = parts.group(3).isEmpty() ? sender.host() : parts.group(3);
        return Optional.of(new Redirect(
                parts.group(1).equals("ASK"),
                Integer.parseInt(parts.group(2)),
                new HostPort(host, Integer.parseInt(parts.group(4)))));
    }
}
