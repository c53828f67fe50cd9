package dev.ebb.sharding.moves;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.TokenNotes;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.rdb.codec.DumpPayloads;
import dev.ebb.resp.RespWriter;
import java.util.List;

/** Writes the commands that make a copy of a value, with its deadlines and its lock's token. */
final class ValueCommands {
    /** The rest of a big value, which does not change meanwhile. */
    interface Remainder {
        /** Writes a few more whole commands, and returns whether they were the last. */
        boolean writeSome();
    }

    private static final Slice SET = Slice.of("SET");
    private static final Slice PXAT = Slice.of("PXAT");

    private final DumpPayloads payloads = new DumpPayloads();
    private final RespWriter out;

    ValueCommands(RespWriter out) {
        this.out = out;
    }

    void write(Value value) {
        if (value instanceof StringValue string) {
            writeString(string);
            return;
        }
        Slice deadline = Slice.of(value.hasDeadline() ? value.deadlineMs() : 0);
        out.bulks(List.of(Slice.of("RESTORE"), value.key(), deadline, payloads.write(value), Slice.of("ABSTTL")));
    }

    Remainder begin(Value value) {
        write(value);
        return () -> true;
    }

    private void writeString(StringValue string) {
        out.array(string.hasDeadline() ? 5 : 3);
        out.bulk(SET);
        out.bulk(string.key());
        out.bulk(string.bytes());
        if (string.hasDeadline()) {
            out.bulk(PXAT);
            out.bulk(string.deadlineMs());
        }
        if (string.isLock()) {
            out.bulks(List.of(Slice.of("ECHO"), TokenNotes.of(string)));
        }
    }
}
