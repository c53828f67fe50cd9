package dev.ebb.sharding.moves;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.TokenNotes;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.resp.RespWriter;
import dev.ebb.sharding.parts.ValueParts;
import java.util.List;

/**
 * Writes the commands that make a copy of a value, with its deadlines and its lock's token. The copy is exactly what is
 * stored, expired or not, because the source's later effects are replayed on it.
 */
final class ValueCommands {
    /** The rest of a big value, which does not change meanwhile. */
    interface Remainder {
        /** Writes a few more whole commands, and returns whether they were the last. */
        boolean writeSome();
    }

    private static final Slice SET = Slice.of("SET");
    private static final Slice PXAT = Slice.of("PXAT");

    private final RespWriter out;
    private final int partBytes;

    /** @param partBytes about how much of a big value goes into one command */
    ValueCommands(RespWriter out, int partBytes) {
        this.out = out;
        this.partBytes = partBytes;
    }

    void write(Value value) {
        if (value instanceof StringValue string) {
            writeString(string);
            writeToken(string);
            return;
        }
        Remainder rest = begin(value);
        boolean isDone = false;
        while (!isDone && out.isWhole()) {
            isDone = rest.writeSome();
        }
    }

    Remainder begin(Value value) {
        ValueParts parts = new ValueParts(value, out, partBytes);
        return () -> {
            boolean isLast = parts.writeSome();
            if (isLast) {
                writeToken(value);
            }
            return isLast;
        };
    }

    /** Most keys are short strings, and the replayer has a short path for SET. */
    private void writeString(StringValue string) {
        out.array(string.hasDeadline() ? 5 : 3);
        out.bulk(SET);
        out.bulk(string.key());
        out.bulk(string.bytes());
        if (string.hasDeadline()) {
            out.bulk(PXAT);
            out.bulk(string.deadlineMs());
        }
    }

    /** It comes last, since any later change would make the lock a plain string. */
    private void writeToken(Value value) {
        if (value.isLock()) {
            out.bulks(List.of(Slice.of("ECHO"), TokenNotes.of(value)));
        }
    }
}
