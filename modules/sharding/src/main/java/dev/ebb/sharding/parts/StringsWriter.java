package dev.ebb.sharding.parts;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.keyspace.StringBatch;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.resp.RespWriter;

/** Gathers strings into {@link StringsCommand}s. Other commands may be written meanwhile, as those are for other keys. */
public final class StringsWriter {
    private final RespWriter out;
    private final RespWriter gathered;
    private final int commandBytes;
    private int count;

    /** @param commandBytes a command ends once it has so many */
    public StringsWriter(RespWriter out, ChunkPool buffers, int commandBytes) {
        this.out = out;
        this.commandBytes = commandBytes;
        gathered = new RespWriter(new ByteChain(buffers, Purpose.SNAPSHOT));
    }

    public void add(StringValue string) {
        gathered.bulk(string.key());
        gathered.bulk(string.bytes());
        gathered.bulk(string.deadlineMs());
        if (++count == StringBatch.MAX_KEYS || gathered.size() >= commandBytes) {
            flush();
        }
    }

    /** Writes those that it has. If one has found no memory, the output is no longer whole. */
    public void flush() {
        if (count > 0) {
            out.array(StringsCommand.FIRST_KEY + (long) StringsCommand.WORDS_PER_KEY * count);
            out.bulk("SHARDS");
            out.bulk("STRINGS");
            out.takeFrom(gathered);
            count = 0;
        }
    }

    public void close() {
        gathered.close();
    }
}
