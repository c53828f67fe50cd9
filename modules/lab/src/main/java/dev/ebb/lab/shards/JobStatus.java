package dev.ebb.lab.shards;

import java.util.Locale;

/**
 * What an operator asked for last. It takes as many moves as it needs.
 *
 * @param state {@code running}, {@code done}, {@code cancelled} or {@code failed}
 * @param problem why it has failed, why its latest move was aborted, or why it stands still; or else nothing
 */
public record JobStatus(long number, String state, int slots, int slotsLeft, String problem) {
    static JobStatus read(ReplyFields fields) {
        return new JobStatus(
                fields.number("number"),
                fields.text("state"),
                fields.integer("slots"),
                fields.integer("slots-left"),
                fields.text("problem"));
    }

    public boolean isRunning() {
        return state.equals("running");
    }

    public boolean isDone() {
        return state.equals("done");
    }

    public String describe() {
        String verb = switch (state) {
            case "failed" -> "has failed";
            case "cancelled" -> "was cancelled";
            default -> "is " + state;
        };
        return String.format(Locale.ROOT, "%d %s, with %,d of %,d slots moved", number, verb, slots - slotsLeft, slots);
    }
}
