package dev.ebb.keyspace.types;

import dev.ebb.keyspace.ValueType;
import java.util.List;

/** Every data type. */
public final class ValueTypes {
    public static final List<ValueType<?>> ALL = List.of(StringValue.TYPE);

    private ValueTypes() {}
}
