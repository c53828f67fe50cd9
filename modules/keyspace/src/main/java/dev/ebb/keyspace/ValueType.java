package dev.ebb.keyspace;

import java.util.function.Function;

/** A data type: its number in a record, its name for TYPE, and the class through which its values are used. */
public record ValueType<V extends Value>(int id, String name, Class<V> valueClass, Function<Entry, V> viewFactory) {
    /** A record has three bits for it. */
    public static final int MAX_TYPES = 8;

    public static final int STRING_ID = 0;

    boolean isString() {
        return id == STRING_ID;
    }
}
