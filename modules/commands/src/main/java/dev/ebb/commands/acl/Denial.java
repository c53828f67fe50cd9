package dev.ebb.commands.acl;

import dev.ebb.base.settings.Syntaxes;
import java.util.Comparator;

/**
 * Why a user may not do something.
 *
 * @param object the command, key or channel that was refused
 * @param index the position of that word in the request
 */
record Denial(Reason reason, String object, int index) {
    /** When every selector refuses a request, the denial reported is that of the one which allowed the most of it. */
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

    /** The full wording, which names the key or channel, for an administrator. */
    String explanation(String user) {
        return "User " + user + " has no permissions to " + (reason == Reason.COMMAND ? "run" : "access") + " the '"
                + object + "' " + Syntaxes.spell(reason);
    }

    /**
     * The error for the client. It names no key or channel, because a script may have read those names from the data.
     */
    String reply(String user) {
        return "NOPERM "
                + (reason == Reason.COMMAND
                        ? explanation(user)
                        : "No permissions to access a " + Syntaxes.spell(reason));
    }
}
