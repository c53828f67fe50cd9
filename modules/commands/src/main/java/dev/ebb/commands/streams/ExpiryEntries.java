package dev.ebb.commands.streams;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.ExpiryWriter;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Scope;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.effects.Effect;
import dev.ebb.keyspace.rules.KeyRule;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.keyspace.streams.Trim;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.rdb.codec.DumpPayloads;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adds an entry for each expired key to the stream that its rule names, as an XADD with an explicit id would. */
public final class ExpiryEntries implements ExpiryWriter {
    private static final Logger LOG = LoggerFactory.getLogger(ExpiryEntries.class);

    /** A larger value is left out. It would have to be encoded and copied in one go, while every client waits. */
    private static final int MAX_VALUE_BYTES = 1 << 20;

    /** Room for a SELECT, and for an XADD without its stream's name and its entry's words. */
    private static final long EFFECT_FRAME_BYTES = 384;

    private static final long WARNING_PERIOD_MS = 60_000;
    private static final KeyEvent CREATED = KeyEvent.NEW.byServer();
    private static final KeyEvent ADDED = Streams.event("xadd").byServer();
    private static final KeyEvent TRIMMED = Streams.event("xtrim").byServer();
    private static final Slice KEY = Slice.of("key");
    private static final Slice TYPE = Slice.of("type");
    private static final Slice DEADLINE = Slice.of("deadline");
    private static final Slice VALUE = Slice.of("value");
    private static final Slice OMITTED_BYTES = Slice.of("omitted-bytes");

    private final DumpPayloads payloads = new DumpPayloads();
    private final Keyspace keyspace;
    private final Clock clock;
    private final Counter added;
    private final Counter dropped;
    private long nextWarningMs = Long.MIN_VALUE;

    private ExpiryEntries(Keyspace keyspace, Statistics statistics) {
        this.keyspace = keyspace;
        clock = keyspace.clock();
        added = statistics.counter("expired_entries_added");
        dropped = statistics.counter("expired_entries_dropped");
    }

    public static void install(Keyspace keyspace, Statistics statistics) {
        keyspace.expiryStreams().writeWith(new ExpiryEntries(keyspace, statistics));
    }

    @Override
    public List<KeyEvent> write(Database database, Value expired, KeyRule rule, long followingBytes) {
        Slice name = requireNonNull(rule.expiredTo());
        if (keyspace.slots().isFrozen(name)) {
            return drop(database, name, "is in a slot that this shard does not serve", followingBytes);
        }
        if (database.holdsOtherThan(StreamValue.TYPE, name, clock.nowMs())) {
            return drop(database, name, "holds another type", followingBytes);
        }
        try (Scope scope = keyspace.openScope()) {
            StreamValue old = (StreamValue) database.edit(name, KeyEvent.QUIET);
            StreamId lastId = old == null ? StreamId.MIN : old.lastId();
            if (lastId.equals(StreamId.MAX)) {
                return drop(database, name, "has used its last possible id", followingBytes);
            }
            StreamId id = NewId.AUTOMATIC.after(lastId, clock.nowMs());
            List<Slice> words = describe(expired);
            long wordBytes = words.stream().mapToLong(Slice::length).sum();
            keyspace.effects().reserve(EFFECT_FRAME_BYTES + name.length() + wordBytes + followingBytes);

            StreamValue stream = old == null ? create(database, name, id, words) : append(old, id, words);
            Trim trim = new Trim(rule.maxLength().orElse(Long.MAX_VALUE), StreamId.MIN, false, Long.MAX_VALUE);
            boolean isTrimmed = stream.trim(trim) > 0;
            Effect effect =
                    keyspace.effects().add(database.index()).word("XADD").word(name);
            if (isTrimmed) {
                effect.word("MAXLEN").word("=").word(stream.length());
            }
            effect.word(id.toString());
            words.forEach(effect::word);
            added.increment();
            // The change has to be counted now, even if the running command holds the stream open too.
            stream.continueAs(KeyEvent.QUIET);
            return old == null ? List.of(CREATED, ADDED) : isTrimmed ? List.of(ADDED, TRIMMED) : List.of(ADDED);
        }
    }

    private List<Slice> describe(Value value) {
        List<Slice> words = new ArrayList<>(
                List.of(KEY, value.key(), TYPE, Slice.of(value.type().name()), DEADLINE, Slice.of(value.deadlineMs())));
        long size = value instanceof StringValue string ? string.length() : value.memoryBytes();
        if (size > MAX_VALUE_BYTES) {
            words.addAll(List.of(OMITTED_BYTES, Slice.of(size)));
        } else {
            words.addAll(List.of(VALUE, value instanceof StringValue string ? string.bytes() : payloads.write(value)));
        }
        return words;
    }

    /** An empty stream is a key too, so it is taken back if memory runs out. */
    private static StreamValue create(Database database, Slice name, StreamId id, List<Slice> words) {
        StreamValue stream =
                database.create(name, StreamValue.TYPE, KeyEvent.QUIET).initialize();
        try {
            return append(stream, id, words);
        } catch (MemoryExhaustedException e) {
            database.delete(stream, KeyEvent.QUIET);
            throw e;
        }
    }

    private static StreamValue append(StreamValue stream, StreamId id, List<Slice> words) {
        stream.append(id, words);
        return stream;
    }

    private List<KeyEvent> drop(Database database, Slice name, String reason, long followingBytes) {
        // A key that stays for lack of room for its DEL will come again, and is counted then.
        keyspace.effects().reserve(followingBytes);
        dropped.increment();
        if (clock.monotonicMs() >= nextWarningMs) {
            nextWarningMs = clock.monotonicMs() + WARNING_PERIOD_MS;
            LOG.warn(
                    "A key has expired without its entry, because {} in database {}, which key-rule names as expired-to, {}."
                            + " This is logged at most once a minute; expired_entries_dropped in INFO counts them all.",
                    Words.quote(name),
                    database.index(),
                    reason);
        }
        return List.of();
    }
}
