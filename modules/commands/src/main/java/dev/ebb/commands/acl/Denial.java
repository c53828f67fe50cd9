package dev.ebb.commands.acl;

import dev.ebb.base.settings.Syntaxes;
import java.util.Comparator;

/**
 * Why a user may not do something.
 *
 * @param object the command, key or channel
 * @param index where that is among the request's words
 */
record Denial(Reason reason, String object, int index) {
    /** Of several selectors' denials, the one that got furthest is reported. */
    static final Comparator<Denial> BY_PROGRESS =
            Comparator.comparing(Denial::reason).thenComparingInt(Denial::index);

    enum Reason {
        COMMAND("cmd"),
        KEY("key"),
        CHANNEL("channel"),
        AUTH("auth");

        private final String suffix;

        Reason(String suffix) {
            this.suffix = suffix;
        }

        String counterName() {
            return "acl_access_denied_" + suffix;
        }
    }

    /** For an administrator. */
    String explanation(String user) {
        return "User " + user + " has no permissions to " + (reason == Reason.COMMAND ? "run" : "access") + " the '"
                + object + "' " + Syntaxes.spell(reason);
    }

    /** For the client. It names no key or channel, as a script may have taken those from data. */
    String reply(String user) {
        return "NOPERM "
                + (reason == Reason.COMMAND
                        ? explanation(user)
                        : "No permissions to access a " + Syntaxes.spell(reason));
    }
}
