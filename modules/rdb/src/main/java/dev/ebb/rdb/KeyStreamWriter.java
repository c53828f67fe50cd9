package dev.ebb.rdb;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Value;
import dev.ebb.rdb.codec.Dialect;
import dev.ebb.rdb.codec.DumpPayloads;
import dev.ebb.rdb.codec.ValueCodec;
import dev.ebb.rdb.codec.ValueCodecs;
import dev.ebb.rdb.format.Lzf;
import dev.ebb.rdb.format.RdbOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * Writes an RDB file from keys that come one at a time, for a tool that never holds them all. The file's version depends
 * on its values, and its checksum on the version. So this writes all that lies between the two, and leaves those to the caller.
 */
public final class KeyStreamWriter {
    private final ValueCodecs codecs = new ValueCodecs(Dialect.REDIS);
    private final RdbOutput plain = new RdbOutput();
    private final RdbOutput scratch = new RdbOutput();
    private final Lzf lzf = new Lzf();
    private final OutputStream target;
    private Dialect dialect = Dialect.COMMON;
    private int selected = -1;
    private long highestToken;

    public KeyStreamWriter(OutputStream target) {
        this.target = target;
    }

    public void write(int database, Value value) throws IOException {
        if (database != selected) {
            selected = database;
            plain.append(Opcode.SELECT_DB);
            plain.length(database);
        }
        highestToken = Math.max(highestToken, value.lockToken());
        LockFields.write(LockFields.TOKEN_OF_NEXT_KEY, value.lockToken(), plain);
        if (value.hasDeadline()) {
            plain.append(Opcode.EXPIRE_MS);
            plain.appendLittleEndian(value.deadlineMs(), Long.BYTES);
        }
        int form = codecs.form(value);
        Dialect needed = DumpPayloads.dialectOf(value, form);
        dialect = needed.version() > dialect.version() ? needed : dialect;
        plain.append(form);
        plain.string(value.key());
        ValueCodec.Remainder remainder = codecs.begin(value, plain);
        while (!remainder.writeSome(plain)) {
            flush();
        }
        flush();
    }

    /** Writes all but the checksum, and returns the dialect whose magic the file must begin with. */
    public Dialect end(List<Slice> libraries) throws IOException {
        LibraryFormat.write(libraries, plain);
        LockFields.write(LockFields.HIGHEST_TOKEN, highestToken, plain);
        plain.append(Opcode.END);
        flush();
        target.flush();
        return dialect;
    }

    private void flush() throws IOException {
        RdbOutput packed = plain.compressed(lzf, scratch);
        target.write(packed.array(), 0, packed.size());
        plain.reset();
    }
}
