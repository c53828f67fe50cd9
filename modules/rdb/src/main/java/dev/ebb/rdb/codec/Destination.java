package dev.ebb.rdb.codec;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.ValueType;

/** The key under which a decoded value is stored, in place of any other. */
public record Destination(Database database, Slice key, long deadlineMs, KeyEvent event) {
    private static final Slice EMPTY = new Slice();

    /** An empty value to fill. */
    public <V extends Value> V create(ValueType<V> type) {
        return put(type, EMPTY);
    }

    public <V extends Value> V put(ValueType<V> type, Slice payload) {
        return type.valueClass().cast(database.put(key, type, payload, deadlineMs, event));
    }
}
