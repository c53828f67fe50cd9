package dev.ebb.lab.shards;

import dev.ebb.base.slots.SlotSet;
import java.util.Locale;

/**
 * The running move.
 *
 * @param phase {@code starting}, {@code copying}, {@code catching-up}, {@code holding} or {@code ending}
 * @param keys how many the slots held when the copying began
 */
public record MoveStatus(long number, int from, int to, SlotSet slots, String phase, long keysSent, long keys) {
    static MoveStatus read(ReplyFields fields) {
        return new MoveStatus(
                fields.number("number"),
                fields.integer("from"),
                fields.integer("to"),
                SlotSet.parse(fields.text("slots")),
                fields.text("phase"),
                fields.number("keys-sent"),
                fields.number("keys"));
    }

    public String describe() {
        String progress = keys == 0 ? "" : String.format(Locale.ROOT, ", %,d of %,d keys sent", keysSent, keys);
        return String.format(
                Locale.ROOT,
                "moving %,d slots from shard %d to shard %d (%s%s)",
                slots.size(),
                from,
                to,
                phase,
                progress);
    }
}
