package dev.ebb.rdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.io.Disk;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.base.time.Budget;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Scope;
import dev.ebb.keyspace.StringBatch;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.rdb.codec.Destination;
import dev.ebb.rdb.codec.Dialect;
import dev.ebb.rdb.codec.ValueCodecs;
import dev.ebb.rdb.format.Lz4Frame;
import dev.ebb.rdb.format.ModuleRecords;
import dev.ebb.rdb.format.RdbFormatException;
import dev.ebb.rdb.format.RdbInput;
import dev.ebb.rdb.format.RdbSource;
import dev.ebb.rdb.format.StringRun;
import dev.ebb.rdb.format.UnsupportedDataException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads an RDB file of Ebb, Redis or Valkey into the keyspace. It stops at the checksum, whatever follows. */
public final class RdbLoad implements Load {
    public enum ExpiredKeys {
        /** For a replica and an AOF's base, because the commands that follow may still use those keys. */
        KEEP,
        /** For a primary, which puts a DEL in its stream for each. It keeps those whose rule has {@code expired-to}. */
        SKIP
    }

    /** What Ebb could not load, and the search for the checksum that shows whether the file really holds it. */
    private record Refusal(long position, String problem, ChecksumSearch search) {}

    /** The header's field for the bytes that the data took in the writer's memory. */
    public static final String USED_MEMORY_FIELD = "used-mem";

    /** The header's field for the slots that a shard owned. Its file may also have keys that were arriving, or had left. */
    public static final String OWNED_SLOTS_FIELD = "ebb-slots";

    private static final Logger LOG = LoggerFactory.getLogger(RdbLoad.class);
    private static final Pattern MAGIC = Pattern.compile("REDIS00(0[1-9]|1[0-4])|VALKEY080|REDISEBB1");
    private static final Pattern ANY_VERSION = Pattern.compile("REDIS(?!0000)\\d{4}|VALKEY\\d{3}|REDISEBB[1-9]");
    private static final List<String> MARKS = List.of("REDIS", "VALKE");
    private static final int MAGIC_BYTES = 9;
    private static final int FIRST_CHECKSUMMED_VERSION = 5;
    private static final int BYTES_PER_CLOCK_READING = 4096;
    private static final int MAX_AUX_FIELDS = 1024;
    private static final int BYTES_PER_EXPECTED_KEY = 8;

    /** Their index takes about 80 MiB. */
    private static final long MAX_UNSEEN_KEYS = 8_000_000;

    private static final int UNSET = -1;

    private final Map<String, String> aux = new LinkedHashMap<>();
    private final Keyspace keyspace;
    private final String name;
    private final long totalBytes;
    private final ExpiredKeys expiredKeys;
    private final StringBatch strings;
    private RdbSource source;
    private RdbInput input;
    private @Nullable Consumer<Map<String, String>> headerListener;
    private @Nullable BiConsumer<Database, Value> keyListener;
    private Database database;
    private ValueCodecs codecs = new ValueCodecs(Dialect.COMMON);
    private int version;
    private long loadedKeys;
    private long skippedKeys;
    private long claimedKeys;
    private long highestToken;
    private boolean isGrowing;
    private boolean keepsHiddenKeys;
    private long hiddenKeys;

    /** The slots whose keys are loaded, or null for all. */
    private @Nullable SlotSet wantedSlots;

    /** Where the item that is being read starts in the input. All before it has been loaded. */
    private long itemStart;

    private @Nullable Refusal refusal;

    // The opcodes before a key set these, and reading the key resets them.
    private long deadlineMs = Database.NO_DEADLINE;
    private long idleSeconds = UNSET;
    private int frequency = UNSET;
    private long lockToken;

    public RdbLoad(Keyspace keyspace, Disk disk, Path file, ExpiredKeys expiredKeys) throws IOException {
        this(
                keyspace,
                disk.describe(file),
                disk.size(file),
                new RdbSource(disk, file, keyspace.buffers()),
                expiredKeys);
    }

    RdbLoad(Keyspace keyspace, String name, long totalBytes, RdbSource source, ExpiredKeys expiredKeys) {
        this.keyspace = keyspace;
        this.name = name;
        this.totalBytes = totalBytes;
        this.source = source;
        this.expiredKeys = expiredKeys;
        strings = keyspace.newStringBatch();
        input = source.input();
        database = keyspace.database(0);
        keepsHiddenKeys = keyspace.slots().isSharded();
    }

    /** Whether the file begins as a snapshot does, of any version, in a frame or not. */
    public static boolean starts(Disk disk, Path file) throws IOException {
        try (InputStream head = disk.read(file)) {
            return Lz4Frame.starts(disk, file)
                    || MARKS.contains(new String(head.readNBytes(MARKS.get(0).length()), ISO_8859_1));
        }
    }

    /** Asks for the header's fields, once, before the first key is loaded. */
    public RdbLoad onHeader(Consumer<Map<String, String>> listener) {
        headerListener = listener;
        return this;
    }

    /** Loads all of a shard's file, as a shard does: the log that follows the file may need any key. */
    public RdbLoad keepingHiddenKeys() {
        keepsHiddenKeys = true;
        return this;
    }

    /** Shows each key to a listener and then drops it, so that a file of any size takes the memory of one value. */
    public RdbLoad passingKeysTo(BiConsumer<Database, Value> listener) {
        keyListener = listener;
        return this;
    }

    @Override
    public boolean advance(Budget budget) throws IOException {
        try {
            if (refusal == null) {
                return readToEnd(budget);
            }
            if (!refusal.search.advance(budget)) {
                return false;
            }
        } catch (UnsupportedDataException e) {
            throw UnsupportedDataException.ofFile(name, 0, String.valueOf(e.getMessage()));
        } catch (IOException e) {
            long position = refusal == null ? source.position() : refusal.position;
            throw new IOException(name + ", at byte " + position + ": " + e.getMessage(), e);
        }
        throw UnsupportedDataException.ofFile(name, refusal.position, refusal.problem);
    }

    @Override
    public long loadedBytes() {
        return source.position();
    }

    @Override
    public long totalBytes() {
        return totalBytes;
    }

    public long loadedKeys() {
        return loadedKeys;
    }

    public long skippedKeys() {
        return skippedKeys;
    }

    @Override
    public void close() throws IOException {
        source.close();
    }

    /**
     * Loads items that start before this place, in a file that is still being written. After a failure, the load can
     * {@link #resumeIn} the same file.
     */
    void advanceUpTo(long fileBytes, Budget budget) throws IOException {
        isGrowing = true;
        if (readItems(fileBytes, budget)) {
            throw new RdbFormatException("its end has come while it is still being written");
        }
    }

    /** Goes on from the item that has failed. If that has stored part of a value, the whole value will replace it. */
    void resumeIn(RdbSource reopened) throws IOException {
        RdbSource failed = source;
        source = reopened;
        input = reopened.input();
        failed.close();
    }

    private boolean readToEnd(Budget budget) throws IOException {
        try {
            if (!readItems(Long.MAX_VALUE, budget)) {
                return false;
            }
        } catch (UnsupportedDataException e) {
            if (itemStart == 0) {
                throw e;
            }
            if (version < FIRST_CHECKSUMMED_VERSION) {
                throw new RdbFormatException(String.valueOf(e.getMessage()));
            }
            refusal = new Refusal(source.position(), String.valueOf(e.getMessage()), new ChecksumSearch(input));
            return false;
        }
        source.finish();
        return true;
    }

    /** Returns whether it has read the file's end. */
    private boolean readItems(long fileBytes, Budget budget) throws IOException {
        if (!source.skipTo(itemStart, budget)) {
            return false;
        }
        if (itemStart == 0) {
            readMagic();
            itemStart = input.position();
        }
        long checkedAt = itemStart;
        while (source.position() < fileBytes) {
            if (!readStringRun() && !readItem()) {
                return true;
            }
            itemStart = input.position();
            if (itemStart - checkedAt >= BYTES_PER_CLOCK_READING) {
                if (budget.isSpent()) {
                    break;
                }
                checkedAt = itemStart;
            }
        }
        return false;
    }

    private void readMagic() throws IOException {
        Slice magic = input.bytes(MAGIC_BYTES);
        if (!MAGIC.matcher(magic.toString()).matches()) {
            String problem = "it starts with " + Words.quote(magic)
                    + ", and Ebb reads REDIS0001 to REDIS0014, VALKEY080 and REDISEBB1";
            // An unknown version may have another kind of checksum, so its header is taken at its word.
            throw ANY_VERSION.matcher(magic.toString()).matches()
                    ? new UnsupportedDataException("its format is of a newer version: " + problem)
                    : new RdbFormatException(problem);
        }
        version = magic.toString().equals(Dialect.EBB.magic())
                ? Dialect.EBB.version()
                : Integer.parseInt(magic.toString().substring(MAGIC_BYTES - 2));
        codecs = new ValueCodecs(Dialect.ofVersion(version));
    }

    /** Returns false at the end. */
    private boolean readItem() throws IOException {
        int opcode = input.unsignedByte();
        switch (opcode) {
            case Opcode.AUX -> readAux();
            case Opcode.SELECT_DB -> select(input.count());
            case Opcode.RESIZE_DB -> readSizes();
            case Opcode.SLOT_INFO -> skipLengths(3);
            case Opcode.EXPIRE_MS -> deadlineMs = Math.max(0, input.littleEndian(Long.BYTES));
            case Opcode.EXPIRE_SECONDS -> deadlineMs = input.littleEndian(Integer.BYTES) * 1000;
            case Opcode.IDLE -> idleSeconds = input.length();
            case Opcode.FREQ -> frequency = input.unsignedByte();
            case Opcode.FUNCTION -> readLibrary();
            case Opcode.MODULE_AUX -> ModuleRecords.skipEmptyAux(input);
            case Opcode.END -> readEnd();
            default -> readOther(opcode);
        }
        return opcode != Opcode.END;
    }

    private void readAux() throws IOException {
        String field = input.string().toString();
        String value = input.string().toString();
        if (field.equals(LockFields.TOKEN_OF_NEXT_KEY)) {
            lockToken = LockFields.parse(field, value);
        } else if (field.equals(LockFields.HIGHEST_TOKEN)) {
            highestToken = LockFields.parse(field, value);
        } else if (field.equals(OWNED_SLOTS_FIELD)) {
            wantedSlots = keepsHiddenKeys ? null : parseSlots(value);
        } else if (aux.size() < MAX_AUX_FIELDS) {
            aux.put(field, value);
        }
    }

    private static SlotSet parseSlots(String text) throws RdbFormatException {
        try {
            return SlotSet.parse(text);
        } catch (IllegalArgumentException e) {
            throw new RdbFormatException("its field " + OWNED_SLOTS_FIELD + " holds no slots");
        }
    }

    private void readLibrary() throws IOException {
        endHeader();
        Slice library = input.string();
        try {
            keyspace.libraries().load(library);
        } catch (IOException e) {
            throw new UnsupportedDataException(String.valueOf(e.getMessage()));
        }
    }

    private void select(int index) throws UnsupportedDataException {
        if (index >= keyspace.databaseCount()) {
            throw new UnsupportedDataException("it has keys in database " + index + ", so `databases` must be at least "
                    + (index + 1L) + ", not " + keyspace.databaseCount());
        }
        database = keyspace.database(index);
    }

    private void readSizes() throws IOException {
        long keys = input.length();
        skipLengths(1);
        endHeader();
        if (keyListener != null) {
            return;
        }
        // A damaged count must not take more memory than the file could fill.
        long credibleKeys = Math.max(0, Math.min(keys, credibleBytes() / BYTES_PER_EXPECTED_KEY - claimedKeys));
        claimedKeys += credibleKeys;
        database.table().expect(credibleKeys);
    }

    /**
     * The size of a growing file may be unknown. Then the header's figure for the writer's memory stands in for it. Both
     * are mere claims until the file is whole, so they are believed only up to a limit. Past that, the index grows as keys come.
     */
    private long credibleBytes() {
        if (!isGrowing) {
            return totalBytes;
        }
        long usedBytes = Numbers.parseOrMin(Slice.of(aux.getOrDefault(USED_MEMORY_FIELD, "")));
        return Math.min(Math.max(totalBytes, usedBytes), MAX_UNSEEN_KEYS * BYTES_PER_EXPECTED_KEY);
    }

    private void skipLengths(int count) throws IOException {
        for (int i = 0; i < count; i++) {
            input.length();
        }
    }

    private void readOther(int opcode) throws IOException {
        if (opcode > Opcode.LAST_VALUE_TYPE) {
            throw new UnsupportedDataException("it holds a record of type " + opcode + ", which Ebb does not know");
        }
        readKey(opcode);
    }

    /** Returns false if the next item is no key with a short string, or if earlier items have said more about it. */
    private boolean readStringRun() {
        if (headerListener != null
                || keyListener != null
                || wantedSlots != null
                || deadlineMs != Database.NO_DEADLINE
                || lockToken != 0
                || idleSeconds != UNSET
                || frequency != UNSET) {
            return false;
        }
        StringRun run = input.stringRun();
        if (run.size() == 0) {
            return false;
        }
        // Closing the scope frees old data, if any is waiting, at the pace that the new arrives.
        try (Scope scope = keyspace.openScope()) {
            int added = strings.addAll(database, run, earliestKeptMs(), index -> storeSingly(run, index));
            loadedKeys += added;
        }
        return true;
    }

    private void storeSingly(StringRun run, int index) {
        Slice key = run.key(index);
        long dueMs = run.deadlineMs(index);
        try (Scope scope = keyspace.openScope()) {
            keepOrSkip(key, database.put(key, StringValue.TYPE, run.value(index), dueMs, KeyEvent.QUIET), dueMs);
        }
    }

    private void readKey(int form) throws IOException {
        endHeader();
        Slice key = input.string(RdbInput.Role.KEY);
        try (Scope scope = keyspace.openScope()) {
            Value value = codecs.read(form, input, new Destination(database, key, deadlineMs, KeyEvent.QUIET));
            if (lockToken != 0 && value instanceof StringValue) {
                database.lock(value, lockToken);
            }
            keepOrSkip(key, value, deadlineMs);
        }
        if (keyListener != null) {
            passOn(key, keyListener);
        }
        deadlineMs = Database.NO_DEADLINE;
        idleSeconds = UNSET;
        frequency = UNSET;
        lockToken = 0;
    }

    /** It looks the key up anew: an empty collection, which old files may have, has gone when its scope closed. */
    private void passOn(Slice key, BiConsumer<Database, Value> listener) {
        try (Scope scope = keyspace.openScope()) {
            Value value = database.inspect(key);
            if (value != null) {
                listener.accept(database, value);
                database.delete(value, KeyEvent.QUIET);
            }
        }
    }

    private void keepOrSkip(Slice key, Value value, long dueMs) {
        if (wantedSlots != null && !wantedSlots.contains(HashSlots.of(key))) {
            database.delete(value, KeyEvent.QUIET);
            hiddenKeys++;
        } else if (value.hasDeadline()
                && dueMs < earliestKeptMs()
                // A key whose expiry is to be recorded has to stay for now, as its stream may come later in the file.
                && keyspace.keyRules().of(key).expiredTo() == null) {
            skip(key, value);
        } else {
            restoreUsage(value);
            loadedKeys++;
        }
    }

    private long earliestKeptMs() {
        return expiredKeys == ExpiredKeys.SKIP ? keyspace.clock().nowMs() : Long.MIN_VALUE;
    }

    private void skip(Slice key, Value value) {
        database.delete(value, KeyEvent.QUIET);
        EffectStream effects = keyspace.effects();
        effects.beginUnit();
        effects.add(database.index()).word("DEL").word(key);
        effects.endUnit();
        effects.drain();
        skippedKeys++;
    }

    private void restoreUsage(Value value) {
        if (idleSeconds >= 0) {
            keyspace.stamps().setIdleSeconds(value, idleSeconds);
        }
        if (frequency >= 0) {
            keyspace.stamps().setFrequency(value, frequency);
        }
    }

    private void readEnd() throws IOException {
        endHeader();
        if (version >= FIRST_CHECKSUMMED_VERSION) {
            long computed = input.checksum();
            long stored = input.littleEndian(Long.BYTES);
            // Redis writes zero under `rdbchecksum no`.
            if (stored != 0 && stored != computed) {
                throw new RdbFormatException("the checksum is wrong, so the file is damaged");
            }
        }
        // The highest token never falls again, so it is not taken from a file that may be damaged.
        keyspace.fencingTokens().raiseTo(highestToken);
        if (hiddenKeys > 0) {
            LOG.info("{} is a shard's. Left out {} keys of slots that the shard did not own", name, hiddenKeys);
        }
    }

    private void endHeader() {
        Consumer<Map<String, String>> listener = headerListener;
        if (listener != null) {
            headerListener = null;
            listener.accept(Collections.unmodifiableMap(aux));
        }
    }
}
