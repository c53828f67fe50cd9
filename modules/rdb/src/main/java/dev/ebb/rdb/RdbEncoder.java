package dev.ebb.rdb;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.AccessStamps;
import dev.ebb.keyspace.EvictionPolicy;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.snapshot.SnapshotSink;
import dev.ebb.rdb.codec.Dialect;
import dev.ebb.rdb.codec.ValueCodec;
import dev.ebb.rdb.codec.ValueCodecs;
import dev.ebb.rdb.format.RdbOutput;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns a snapshot's values into chunks of an RDB file, on the keyspace's thread.
 *
 * <p>Nothing can be put in the middle of a big value, so old values that arrive meanwhile are set aside until it ends.
 */
final class RdbEncoder implements SnapshotSink {

    private static final int NO_DATABASE = -1;

    private record Sizes(long keys, long deadlines) {}

    /** Each database's sizes at the cut go before its first key, so that a loader can make room at once. */
    private final Map<Integer, Sizes> unannounced = new HashMap<>();

    private final ValueCodecs codecs;
    private final AccessStamps stamps;
    private final RdbFileWriter file;
    private final SnapshotLimits limits;
    private final List<RdbOutput> setAside = new ArrayList<>();
    private RdbOutput chunk;
    private ValueCodec.@Nullable Remainder remainder;
    private long setAsideBytes;
    private int selected = NO_DATABASE;

    RdbEncoder(Keyspace keyspace, RdbFileWriter file, SnapshotLimits limits, Dialect dialect, Map<String, String> aux) {
        codecs = new ValueCodecs(dialect);
        stamps = keyspace.stamps();
        keyspace.databases().stream()
                .filter(database -> database.size() > 0)
                .forEach(database -> unannounced.put(
                        database.index(),
                        new Sizes(database.size(), database.table().deadlines().size())));
        this.file = file;
        this.limits = limits;
        chunk = file.emptyChunk();
        chunk.append(dialect.magic());
        aux.forEach((name, value) -> {
            chunk.append(Opcode.AUX);
            chunk.string(name);
            chunk.string(value);
        });
    }

    @Override
    public void write(int database, Value value) {
        if (remainder == null) {
            writeKey(database, value, chunk);
            codecs.writeWhole(value, chunk);
            handOverIfFull();
            return;
        }
        if (setAside.isEmpty() || setAside.get(setAside.size() - 1).size() >= limits.blockBytes()) {
            setAside.add(file.emptyChunk());
        }
        RdbOutput aside = setAside.get(setAside.size() - 1);
        setAsideBytes -= aside.size();
        writeKey(database, value, aside);
        codecs.writeWhole(value, aside);
        setAsideBytes += aside.size();
    }

    @Override
    public void begin(int database, Value value) {
        writeKey(database, value, chunk);
        remainder = codecs.begin(value, chunk);
    }

    @Override
    public boolean resume() {
        if (!requireNonNull(remainder).writeSome(chunk)) {
            handOverIfFull();
            return false;
        }
        remainder = null;
        handOver();
        setAside.forEach(file::write);
        setAside.clear();
        setAsideBytes = 0;
        return true;
    }

    @Override
    public boolean hasRoom() {
        return file.queuedBytes() < limits.walkBytes();
    }

    @Override
    public boolean isCongested() {
        return file.queuedBytes() + setAsideBytes > limits.congestedBytes();
    }

    @Override
    public boolean isFull() {
        return file.queuedBytes() + setAsideBytes > limits.fullBytes();
    }

    @Override
    public void awaitRoom() {
        if (!hasRoom()) {
            file.awaitQueue();
        }
    }

    /** Comes before any value. */
    void writeLibraries(List<Slice> sources) {
        LibraryFormat.write(sources, chunk);
    }

    void end() {
        chunk.append(Opcode.END);
        handOver();
    }

    private void writeKey(int database, Value value, RdbOutput output) {
        if (database != selected) {
            select(database, output);
        }
        if (value.hasDeadline()) {
            output.append(Opcode.EXPIRE_MS);
            output.appendLittleEndian(value.deadlineMs(), Long.BYTES);
        }
        if (stamps.tracksFrequency()) {
            output.append(Opcode.FREQ);
            output.append(stamps.frequency(value));
        } else if (stamps.policy().order() == EvictionPolicy.Order.LEAST_RECENT) {
            output.append(Opcode.IDLE);
            output.length(stamps.idleSeconds(value));
        }
        output.append(codecs.form(value));
        output.string(value.key());
    }

    private void select(int database, RdbOutput output) {
        selected = database;
        output.append(Opcode.SELECT_DB);
        output.length(database);
        Sizes sizes = unannounced.remove(database);
        if (sizes != null) {
            output.append(Opcode.RESIZE_DB);
            output.length(sizes.keys);
            output.length(sizes.deadlines);
        }
    }

    private void handOverIfFull() {
        if (chunk.size() >= limits.blockBytes()) {
            handOver();
        }
    }

    private void handOver() {
        file.write(chunk);
        chunk = file.emptyChunk();
    }
}
