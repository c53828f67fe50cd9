package dev.ebb.server.clients;

/**
 * Holds each reply back until all the writes that its command could have seen are safe, so that no client learns of a
 * write which a crash or a failover then undoes.
 *
 * <p>At the end of a turn, a client's new replies take a <em>ticket</em>, a number that stands for all that has been
 * done so far. They leave once the {@link Rule}'s safe ticket has reached it. With an AOF, a ticket is an offset in the
 * effect stream. On a group's leader, it stands for a batch of the log or a check of the lead. The replies themselves
 * wait in each client's {@link Outbox}.
 */
public final class ReplyGate {
    /** Decides what safe means. Its tickets never decrease. */
    public interface Rule {
        /** A ticket that covers all that has been done so far. */
        long ticket();

        /**
         * The ticket for an ordinary reply that has just been made. It is 0 if the rule lets the reply leave without
         * waiting.
         */
        default long replyTicket() {
            return ticket();
        }

        /** The highest ticket whose replies may leave. */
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

    /** Changes the rule. No reply may be waiting, as its ticket would mean nothing under the new rule. */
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
