package dev.ebb.commands;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Staging;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.ValueType;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;

/**
 * Stores the collection that a command such as SUNIONSTORE has computed, in place of whatever its destination holds. If
 * memory runs out, the destination keeps its old value.
 *
 * <p>A small result is built in place, because the memory that every write reserves covers it. Any other is built in a
 * {@link Staging}, which takes a little longer.
 */
public final class Results {
    private static final int SMALL_BYTES = 4096;
    private static final int ELEMENT_OVERHEAD_BYTES = 8;

    private Results() {}

    /** @param length gives an element's size in bytes */
    public static <E> boolean isSmall(List<E> elements, ToIntFunction<E> length) {
        long bytes = (long) elements.size() * ELEMENT_OVERHEAD_BYTES;
        for (int i = 0; i < elements.size() && bytes <= SMALL_BYTES; i++) {
            bytes += length.applyAsInt(elements.get(i));
        }
        return bytes <= SMALL_BYTES;
    }

    public static boolean isSmall(long[] numbers) {
        return numbers.length <= SMALL_BYTES / Long.BYTES;
    }

    /**
     * Returns the stored value.
     *
     * @param filler adds at least one element. Unless the result is small, it may read the destination's old value.
     */
    public static <V extends Value> V store(
            Call call, Slice key, ValueType<V> type, KeyEvent event, boolean isSmall, Consumer<V> filler) {
        if (isSmall) {
            V value = call.database().create(key, type, event);
            filler.accept(value);
            return value;
        }
        try (Staging staging = call.keyspace().newStaging(key)) {
            filler.accept(staging.database().create(key, type, KeyEvent.QUIET));
            return type.valueClass().cast(staging.overwrite(call.database(), event));
        }
    }
}
