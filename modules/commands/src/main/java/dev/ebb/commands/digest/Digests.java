package dev.ebb.commands.digest;

import dev.ebb.base.bytes.Doubles;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Errors;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.hashes.HashValue;
import dev.ebb.keyspace.lists.ListValue;
import dev.ebb.keyspace.sets.SetValue;
import dev.ebb.keyspace.store.Table;
import dev.ebb.keyspace.streams.EntryCursor;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.keyspace.zsets.SortedSetValue;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * Sums up what is stored, however it is laid out. Whether a key, field or member has a deadline counts, but not when that is. Expiry is
 * not applied, so that a primary and its replica agree.
 */
public final class Digests {
    private static final Slice HAS_DEADLINE = Slice.of("!!expire!!");
    private static final Slice FIELD_HAS_DEADLINE = Slice.of("!!hexpire!!");
    private static final int KEYS_PER_STEP = 1024;
    /** Redis numbers the other types as Ebb does. */
    private static final int STREAM_TYPE = 6;

    private Digests() {}

    public static Digest ofAll(Keyspace keyspace) {
        return of(keyspace, Database::size, key -> true);
    }

    /** Leaves out the keys that a shard hides. */
    public static Digest ofVisible(Keyspace keyspace) {
        return of(keyspace, Database::visibleSize, key -> !keyspace.slots().isHidden(key));
    }

    private static Digest of(Keyspace keyspace, ToLongFunction<Database> size, Predicate<Slice> counts) {
        Digest all = new Digest();
        Entry entry = keyspace.newEntry();
        for (Database database : keyspace.databases()) {
            if (size.applyAsLong(database) > 0) {
                all.append(database.index());
                includeKeys(all, database.table(), entry, counts);
            }
        }
        return all;
    }

    /** Leaves the key's name out. */
    public static Digest ofValue(Keyspace keyspace, Database database, Slice key) {
        Entry entry = keyspace.newEntry();
        return database.table().find(key, entry.record())
                ? appendValue(
                        new Digest(),
                        entry.bind(database.table(), entry.record().ref()).value())
                : new Digest();
    }

    private static void includeKeys(Digest all, Table table, Entry entry, Predicate<Slice> counts) {
        long cursor = 0;
        do {
            cursor = table.scan(cursor, KEYS_PER_STEP, ref -> {
                Value value = entry.bind(table, ref).value();
                if (counts.test(value.key())) {
                    all.include(appendValue(all.newPart().append(value.key()), value));
                }
            });
        } while (cursor != 0);
    }

    private static Digest appendValue(Digest digest, Value value) {
        appendContents(
                digest.append(
                        value instanceof StreamValue
                                ? STREAM_TYPE
                                : value.type().id()),
                value);
        return value.hasDeadline() ? digest.include(HAS_DEADLINE) : digest;
    }

    private static void appendContents(Digest digest, Value value) {
        if (value instanceof StringValue string) {
            digest.append(string.bytes());
        } else if (value instanceof ListValue list) {
            list.forEach(digest::append);
        } else if (value instanceof SetValue set) {
            includeMembers(digest, set);
        } else if (value instanceof SortedSetValue sortedSet) {
            includeScores(digest, sortedSet);
        } else if (value instanceof HashValue hash) {
            includeFields(digest, hash);
        } else if (value instanceof StreamValue stream) {
            appendEntries(digest, stream);
        } else {
            throw Errors.of("there is no digest of a " + value.type().name());
        }
    }

    private static void includeMembers(Digest digest, SetValue set) {
        set.forEachStored(name -> {
            if (set.storedDeadlineMs(name) == Database.NO_DEADLINE) {
                digest.include(name);
            } else {
                digest.include(digest.newPart().append(name).include(FIELD_HAS_DEADLINE));
            }
        });
    }

    private static void includeScores(Digest digest, SortedSetValue sortedSet) {
        sortedSet.visitStored(0, (name, score) -> {
            Digest member = digest.newPart().append(name).append(Slice.of(Doubles.formatCompactly(score)));
            boolean isTimed = sortedSet.storedDeadlineMs(name) != Database.NO_DEADLINE;
            digest.include(isTimed ? member.include(FIELD_HAS_DEADLINE) : member);
            return true;
        });
    }

    private static void includeFields(Digest digest, HashValue hash) {
        long cursor = 0;
        do {
            cursor = hash.scanStored(cursor, KEYS_PER_STEP, (name, value, deadlineMs) -> {
                Digest field = digest.newPart().append(name).append(value);
                digest.include(deadlineMs == Database.NO_DEADLINE ? field : field.include(FIELD_HAS_DEADLINE));
            });
        } while (cursor != 0);
    }

    private static void appendEntries(Digest digest, StreamValue stream) {
        EntryCursor entries = stream.range(StreamId.MIN, StreamId.MAX);
        while (entries.next()) {
            digest.append(Slice.of(entries.id().toString().replace('-', '.')));
            for (int i = 0; i < entries.wordCount(); i++) {
                digest.append(entries.nextWord());
            }
        }
    }
}
