package dev.ebb.server.clients;

/** Replies leave only when all that they could have seen is safe. */
public final class ReplyGate {
    /** Decides what safe means. Its tickets never decrease. */
    public interface Rule {
        /** For all that has been done so far. */
        long ticket();

        /** For an ordinary reply that has just been made. A rule that lets it leave before it is safe gives 0. */
        default long replyTicket() {
            return ticket();
        }

        /** The highest that may pass. */
        long safeTicket();

        /**
         * Blocks this thread until every finished unit of the stream is safe, and returns false if that has failed. It
         * is for a command that sends data out by itself, and so cannot leave it to the gate.
         */
        default boolean awaitSafety(long timeoutMs) {
            return ticket() <= safeTicket();
        }

        /** Makes earlier units safe while a script holds the thread, if that needs no turn. */
        default void advanceDuringScript() {}

        /** Whether safe means that no crash can undo it. */
        default boolean promisesDurability() {
            return true;
        }
    }

    private static final Rule OPEN = new Rule() {
        @Override
        public long ticket() {
            return 0;
        }

        @Override
        public long safeTicket() {
            return 0;
        }
    };

    private Rule rule = OPEN;

    /** No reply may be waiting, as its ticket would mean nothing under the new rule. */
    public void follow(Rule newRule) {
        rule = newRule;
    }

    public void open() {
        follow(OPEN);
    }

    public Rule rule() {
        return rule;
    }
}
