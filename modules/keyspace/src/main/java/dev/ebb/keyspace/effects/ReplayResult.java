package dev.ebb.keyspace.effects;

import java.util.List;

/** What became of a request that was given to a {@link Replayer}. The result of an EXEC covers its transaction. */
public sealed interface ReplayResult {
    ReplayResult APPLIED = Progress.APPLIED;
    ReplayResult HELD = Progress.HELD;
    ReplayResult MUST_WAIT = Progress.MUST_WAIT;
    ReplayResult OUT_OF_MEMORY = Progress.OUT_OF_MEMORY;

    /** The results that carry no detail. */
    enum Progress implements ReplayResult {
        /** The request has taken effect. */
        APPLIED,
        /** The request belongs to an open transaction, and takes effect at its EXEC. */
        HELD,
        /** Nothing was done, because a snapshot has to advance first. Offer the same request again in a later turn. */
        MUST_WAIT,
        /**
         * A command could not get its memory, so the data no longer follows the stream. This outranks every other
         * failure in a transaction, since a caller may go on after those.
         */
        OUT_OF_MEMORY
    }

    /**
     * Commands were skipped because they need something that this server lacks. The rest of a transaction was applied.
     *
     * @param names each thing that is lacking, once: a command ({@code json.set}), a subcommand ({@code xgroup|split})
     *     or an option ({@code set IFGT}, or {@code set option} if the word is not known). All are short and printable.
     * @param error the error reply of the first skipped command
     */
    record Unsupported(List<String> names, String error) implements ReplayResult {}

    /**
     * A command that this server knows gave an error. The rest of a transaction was applied.
     *
     * @param command the name of the first command that failed
     * @param error its error reply
     */
    record Failed(String command, String error) implements ReplayResult {}
}
