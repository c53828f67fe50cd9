package dev.ebb.keyspace;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.rules.KeyRuleList;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives the {@code ttl} of its rule to each key that a write would leave without a deadline.
 *
 * <p>A deadline takes memory, and must not fail once the write has been made. So a record that is stored, moved, copied
 * or made persistent gets its deadline in that same step. That leaves an older key without a deadline that is edited
 * where it is. Its record must not move under the handler, so the deadline is set after the command. The memory for that
 * is reserved when the key is opened, out of the handler's reach. Room for each PEXPIREAT is reserved before its key
 * changes, too.
 */
public final class DefaultTtls {
    /** Turns a key's TTL into a deadline, with the key's jitter. */
    public interface Resolver {
        long deadlineMs(Database database, Slice key, long ttlSeconds);
    }

    /** Hears of each deadline that a rule has given, in order to put it in the effect stream. */
    public interface DeadlineListener {
        void given(Database database, Slice key, long deadlineMs);
    }

    private record Key(Database database, Slice name) {}

    private static final Logger LOG = LoggerFactory.getLogger(DefaultTtls.class);

    /** Room for a PEXPIREAT and a SELECT, without the key. */
    private static final long EFFECT_BYTES = 128;

    private final Directive<KeyRuleList> rules;
    private final Memory memory;
    private final EffectStream effects;
    private final Scopes scopes;

    /** The deadline that the running write has been given for each key, or none yet for a key that it has edited. */
    private Map<Key, Long> noted = new LinkedHashMap<>();

    /** Set only while a write runs under rules. */
    private @Nullable Resolver resolver;

    DefaultTtls(Directive<KeyRuleList> rules, Memory memory, EffectStream effects, Scopes scopes) {
        this.rules = rules;
        this.memory = memory;
        this.effects = effects;
        this.scopes = scopes;
    }

    /** Comes before the handler of a write that a primary runs for a client. */
    public void begin(Resolver deadlines) {
        resolver = deadlines;
    }

    /** Sets the deadlines that are still missing, and reports each deadline that a rule has given. */
    public void finish(DeadlineListener listener) {
        Resolver deadlines = resolver;
        if (deadlines == null) {
            return;
        }
        resolver = null;
        int missed = 0;
        for (Map.Entry<Key, Long> note : noted.entrySet()) {
            Key key = note.getKey();
            try (Scope scope = scopes.open(true)) {
                Entry entry = key.database.stored(key.name);
                // Skip a key whose deadline is not the one that was noted: the command has set its own, or the change
                // that the note was made for has failed.
                if (entry == null || entry.record().deadlineMs() != note.getValue()) {
                    continue;
                }
                if (settle(entry, deadlines)) {
                    listener.given(key.database, key.name, entry.record().deadlineMs());
                } else {
                    missed++;
                }
            }
        }
        if (missed > 0) {
            LOG.warn(
                    "No memory for the ttl of key-rule: {} keys stay without a deadline until their next change",
                    missed);
        }
    }

    /** Comes after the write, however that has ended. */
    public void end() {
        resolver = null;
        if (!noted.isEmpty()) {
            // A new map replaces the old one. clear() would keep the capacity that the largest write ever needed, and
            // walk all of it each time.
            noted = new LinkedHashMap<>();
        }
    }

    /** The deadline to store for a key, in place of the one that a command has asked for. */
    long deadlineFor(Database database, Slice key, long askedMs) {
        Resolver deadlines = resolver;
        if (deadlines == null || askedMs != Database.NO_DEADLINE) {
            return askedMs;
        }
        OptionalLong ttlSeconds = ttlOf(database, key);
        if (ttlSeconds.isEmpty()) {
            return askedMs;
        }
        effects.promiseMore(EFFECT_BYTES + key.length());
        long deadlineMs = deadlines.deadlineMs(database, key, ttlSeconds.getAsLong());
        noted.put(new Key(database, key.copy()), deadlineMs);
        return deadlineMs;
    }

    /** Is told of a key that has been opened in order to change it. */
    void beforeEdit(Entry entry) {
        if (lacksDeadline(entry)) {
            effects.promiseMore(EFFECT_BYTES + entry.record().key().length());
            memory.reserveLastResort();
        }
    }

    /** Is told of a key that is about to change where it is. */
    void noteChange(Entry entry) {
        if (lacksDeadline(entry)) {
            noted.putIfAbsent(new Key(entry.database(), entry.record().key().copy()), Database.NO_DEADLINE);
        }
    }

    /** Returns whether the key has its deadline now. Listeners hear of that as they do after a SET with a TTL. */
    private boolean settle(Entry entry, Resolver deadlines) {
        Database database = entry.database();
        Slice key = entry.record().key();
        long deadlineMs = entry.record().hasDeadline()
                ? entry.record().deadlineMs()
                : deadlines.deadlineMs(database, key, ttlOf(database, key).orElseThrow());
        try {
            memory.withLastResort(() -> database.setDeadline(entry.value(), deadlineMs, KeyEvent.EXPIRE));
            return true;
        } catch (MemoryExhaustedException | OutOfMemoryError e) {
            // One command can change more keys than the reserve covers. The command's changes stand, and this key gets
            // no deadline, here or on any copy.
            return false;
        }
    }

    private boolean lacksDeadline(Entry entry) {
        return resolver != null
                && !entry.record().hasDeadline()
                && ttlOf(entry.database(), entry.record().key()).isPresent();
    }

    private OptionalLong ttlOf(Database database, Slice key) {
        return database.isStaging() ? OptionalLong.empty() : rules.get().of(key).ttlSeconds();
    }
}
