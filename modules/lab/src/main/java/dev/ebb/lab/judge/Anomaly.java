package dev.ebb.lab.judge;

import dev.ebb.lab.history.LockRules;
import dev.ebb.lab.history.LostWrites;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * A violation in a history, with its evidence.
 *
 * @param operation the operation that is at fault, or the write that was lost
 * @param evidence the other operations that show it
 */
public record Anomaly(Kind kind, Operation operation, List<Operation> evidence) {
    /** The names, in lower case, are part of Ebb's interface. */
    public enum Kind {
        OVERLAP("overlaps", LockRules.Rule.NO_OVERLAP.violation()),
        REPEATED_TOKEN("repeated_tokens", LockRules.Rule.NO_REPEATED_TOKEN.violation()),
        FALLEN_TOKEN("fallen_tokens", LockRules.Rule.NO_FALLEN_TOKEN.violation()),
        LOST_WRITE("lost", LostWrites.LOST),
        STALE_READ("stale_reads", "a read was stale, so the history is not linearizable"),
        UNWRITTEN_VALUE("unwritten_values", "a read returned what nobody had written"),
        FAILED_WRITE_READ("failed_writes_read", "a read returned the value of a write that had failed"),
        EXPIRED_READ("expired_reads", "an expired key was served after its deadline");

        private final String figure;
        private final String what;

        Kind(String figure, String what) {
            this.figure = figure;
            this.what = what;
        }

        public String id() {
            return name().toLowerCase(Locale.ROOT);
        }

        /** The name of the figure that counts them. */
        public String figure() {
            return figure;
        }

        /** In plain words. */
        public String what() {
            return what;
        }
    }

    /** The operation, and then the evidence. */
    public List<Operation> operations() {
        return Stream.concat(Stream.of(operation), evidence.stream()).toList();
    }
}
