package dev.ebb.rdb.codec;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.ValueType;
import dev.ebb.keyspace.hashes.HashValue;
import dev.ebb.rdb.format.Listpack;
import dev.ebb.rdb.format.RdbFormatException;
import dev.ebb.rdb.format.RdbInput;
import dev.ebb.rdb.format.RdbOutput;
import dev.ebb.rdb.format.Ziplist;
import dev.ebb.rdb.format.Zipmap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Hashes. One with no field deadlines is written as {@code PLAIN}, and any other in its dialect's form, which for
 * the common dialect leaves the deadlines out.
 *
 * <pre>
 * PLAIN         | count | field, value ... |
 * TIMED         | start of the {@link DeadlineOffsets} | count | deadline, field, value ... |
 * VALKEY_TIMED  | count | field, value, deadline or -1: 8 ... |
 * </pre>
 *
 * <p>Redis 7.4's release candidates wrote its two timed forms with no earliest deadline. Valkey reuses one's number.
 */
final class HashCodec implements ValueCodec<HashValue> {
    private static final int PLAIN = 4;
    private static final int ZIPMAP = 9;
    private static final int ZIPLIST = 13;
    private static final int LISTPACK = 16;
    private static final int VALKEY_TIMED = 22;
    private static final int EARLY_TIMED = 22;
    private static final int EARLY_TIMED_LISTPACK = 23;
    private static final int TIMED = 24;
    private static final int TIMED_LISTPACK = 25;
    private static final int FIELDS_PER_STEP = 16;

    /** A damaged count must not take much memory before the fields turn out to be missing. */
    private static final int MAX_EXPECTED_FIELDS = 4096;

    private static final int MAX_GATHERED_BYTES = 64 * 1024;

    private final Dialect dialect;

    HashCodec(Dialect dialect) {
        this.dialect = dialect;
    }

    @Override
    public ValueType<HashValue> type() {
        return HashValue.TYPE;
    }

    @Override
    public Set<Integer> readForms() {
        return dialect == Dialect.VALKEY
                ? Set.of(PLAIN, ZIPMAP, ZIPLIST, LISTPACK, VALKEY_TIMED)
                : Set.of(PLAIN, ZIPMAP, ZIPLIST, LISTPACK, EARLY_TIMED, EARLY_TIMED_LISTPACK, TIMED, TIMED_LISTPACK);
    }

    @Override
    public int form(HashValue hash) {
        if (dialect == Dialect.COMMON || hash.earliestDeadlineMs() == Database.NO_DEADLINE) {
            return PLAIN;
        }
        return dialect == Dialect.VALKEY ? VALKEY_TIMED : TIMED;
    }

    @Override
    public Remainder write(HashValue hash, RdbOutput output) {
        int form = form(hash);
        DeadlineOffsets offsets = new DeadlineOffsets(hash.earliestDeadlineMs());
        if (form == TIMED) {
            offsets.writeStart(output);
        }
        output.length(hash.storedSize());
        long[] cursor = {0};
        return next -> {
            int start = next.size();
            do {
                cursor[0] = hash.scanStored(cursor[0], FIELDS_PER_STEP, (name, value, deadlineMs) -> {
                    if (form == TIMED) {
                        offsets.write(deadlineMs, next);
                    }
                    next.string(name);
                    next.string(value);
                    if (form == VALKEY_TIMED) {
                        next.appendLittleEndian(deadlineMs, Long.BYTES);
                    }
                });
            } while (cursor[0] != 0 && next.size() - start < next.sliceBytes());
            return cursor[0] == 0;
        };
    }

    @Override
    public HashValue read(int form, RdbInput input, Destination destination) throws IOException {
        DeadlineOffsets offsets =
                form == TIMED || form == TIMED_LISTPACK ? DeadlineOffsets.readStart(input) : new DeadlineOffsets(1);
        HashValue hash = destination.create(HashValue.TYPE);
        switch (form) {
            case ZIPMAP -> addAll(hash, Zipmap.decode(input.string()), false);
            case ZIPLIST -> addAll(hash, Ziplist.decode(input.string()), false);
            case LISTPACK -> addAll(hash, Listpack.decode(input.string()), false);
            case EARLY_TIMED_LISTPACK, TIMED_LISTPACK -> addAll(hash, Listpack.decode(input.string()), true);
            default -> readFields(hash, input, form != PLAIN, offsets);
        }
        return hash;
    }

    private void readFields(HashValue hash, RdbInput input, boolean timed, DeadlineOffsets offsets) throws IOException {
        int count = input.count();
        hash.expect(Math.min(count, MAX_EXPECTED_FIELDS));
        int read = !timed && hash.isPacked() ? readPacked(hash, input, count) : 0;
        for (int left = count - read; left > 0; left--) {
            long deadlineMs = timed && dialect != Dialect.VALKEY ? offsets.read(input) : Database.NO_DEADLINE;
            Slice name = input.string(RdbInput.Role.NAME);
            boolean deadlineFollows = timed && dialect == Dialect.VALKEY;
            Slice value = deadlineFollows ? input.string(RdbInput.Role.VALUE) : input.string();
            if (deadlineFollows) {
                long stated = input.littleEndian(Long.BYTES);
                deadlineMs = stated == -1 ? Database.NO_DEADLINE : DeadlineOffsets.checked(stated);
            }
            add(hash, name, value, deadlineMs);
        }
    }

    /** Adds the first fields together, up to the first that is too long to copy for that. Returns how many it read. */
    private static int readPacked(HashValue hash, RdbInput input, int count) throws IOException {
        List<Slice> elements = new ArrayList<>();
        long bytes = 0;
        for (int read = 1; read <= count; read++) {
            Slice name = input.string(RdbInput.Role.NAME);
            Slice value = input.string();
            bytes += (long) name.length() + value.length();
            if (bytes > MAX_GATHERED_BYTES || read > MAX_EXPECTED_FIELDS) {
                addAll(hash, elements, false);
                add(hash, name, value, Database.NO_DEADLINE);
                return read;
            }
            elements.add(name.copy());
            elements.add(value.copy());
        }
        addAll(hash, elements, false);
        return count;
    }

    /** Takes field and value, and if they are timed a deadline too, which is 0 for none. */
    private static void addAll(HashValue hash, List<Slice> elements, boolean timed) throws RdbFormatException {
        int stride = timed ? 3 : 2;
        if (elements.size() % stride != 0) {
            throw new RdbFormatException("a hash ends in the middle of a field");
        }
        for (int i = timed ? 0 : hash.fillPacked(elements); i < elements.size(); i += stride) {
            long stated = timed ? DeadlineOffsets.checked(Numbers.parseOrMin(elements.get(i + 2))) : 0;
            add(hash, elements.get(i), elements.get(i + 1), stated == 0 ? Database.NO_DEADLINE : stated);
        }
    }

    private static void add(HashValue hash, Slice name, Slice value, long deadlineMs) throws RdbFormatException {
        if (!hash.addStored(name, value, deadlineMs)) {
            throw new RdbFormatException("a hash has the field " + Words.quote(name) + " twice");
        }
    }
}
