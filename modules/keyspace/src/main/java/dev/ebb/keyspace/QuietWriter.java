package dev.ebb.keyspace;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.store.KeyRecord;
import dev.ebb.keyspace.store.Table;

/**
 * Writes short strings straight into a database's table, for the two fast ways of loading, {@link StringBatch} and
 * {@link QuietSets}. It opens no key in a scope, and tells neither the listeners nor a snapshot.
 */
final class QuietWriter {
    private final Changes changes;
    private final KeyUsage usage;
    private final int packedStringBytes;
    private final KeyRecord record;

    QuietWriter(Memory memory, Changes changes, KeyUsage usage, Packing packing) {
        this.changes = changes;
        this.usage = usage;
        packedStringBytes = packing.stringBytes;
        record = new KeyRecord(memory);
    }

    /** Stores a string under a new key. It does nothing, and returns false, if the string is long or the key is there. */
    boolean add(Database database, long hash, Slice key, Slice string, long deadlineMs) {
        if (string.length() > packedStringBytes || database.table().find(hash, key, record)) {
            return false;
        }
        insert(database, hash, key, string, deadlineMs);
        changes.count(1);
        return true;
    }

    /** Like {@link #add}, but it also replaces a packed value. No snapshot may be running. */
    boolean put(Database database, long hash, Slice key, Slice string, long deadlineMs) {
        if (string.length() > packedStringBytes) {
            return false;
        }
        if (!database.table().find(hash, key, record)) {
            insert(database, hash, key, string, deadlineMs);
        } else if (record.isLinked()) {
            return false;
        } else {
            overwrite(database, key, string, deadlineMs);
        }
        // Setting the deadline counts as a change of its own.
        changes.count(deadlineMs == Database.NO_DEADLINE ? 1 : 2);
        return true;
    }

    private void insert(Database database, long hash, Slice key, Slice string, long deadlineMs) {
        database.noteDeadline(key, null, deadlineMs);
        Table table = database.table();
        table.insert(
                table.prepare(key, string, deadlineMs), hash, key, ValueType.STRING_ID, string, deadlineMs, record);
        usage.stampNew(database, hash, record);
    }

    private void overwrite(Database database, Slice key, Slice string, long deadlineMs) {
        database.noteDeadline(key, null, deadlineMs);
        record.unlock();
        database.table().reshape(record, string.length(), 0, deadlineMs);
        record.kind(ValueType.STRING_ID);
        string.copyTo(record.buffer(), record.payloadAt());
        usage.touch(record);
    }
}
