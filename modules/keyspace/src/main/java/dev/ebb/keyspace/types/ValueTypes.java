package dev.ebb.keyspace.types;

import dev.ebb.keyspace.ValueType;
import dev.ebb.keyspace.hashes.HashValue;
import dev.ebb.keyspace.lists.ListValue;
import dev.ebb.keyspace.sets.SetValue;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.keyspace.zsets.SortedSetValue;
import java.util.List;

/** Every data type. */
public final class ValueTypes {
    public static final List<ValueType<?>> ALL = List.of(
            StringValue.TYPE, ListValue.TYPE, SetValue.TYPE, HashValue.TYPE, StreamValue.TYPE, SortedSetValue.TYPE);

    private ValueTypes() {}
}
