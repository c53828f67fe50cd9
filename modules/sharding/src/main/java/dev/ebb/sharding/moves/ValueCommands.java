package dev.ebb.sharding.moves;

import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.TokenNotes;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.resp.RespWriter;
import dev.ebb.sharding.parts.StringsWriter;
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

    private final RespWriter out;
    private final StringsWriter strings;
    private final int partBytes;

    /** @param partBytes about how much of a big value goes into one command */
    ValueCommands(RespWriter out, ChunkPool buffers, int partBytes) {
        strings = new StringsWriter(out, buffers, partBytes);
        this.out = out;
        this.partBytes = partBytes;
    }

    void write(Value value) {
        if (value instanceof StringValue string) {
            strings.add(string);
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

    /** Writes the strings that it has been gathering. */
    void flush() {
        strings.flush();
    }

    void close() {
        strings.close();
    }

    /**
     * Writes a lock's fencing token. It follows the value, since any later change to the key would make the lock a
     * plain string.
     */
    private void writeToken(Value value) {
        if (value.isLock()) {
            flush();
            out.bulks(List.of(Slice.of("ECHO"), TokenNotes.of(value)));
        }
    }
}
