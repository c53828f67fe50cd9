package dev.ebb.rdb.codec;

import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.ValueType;
import dev.ebb.rdb.format.RdbInput;
import dev.ebb.rdb.format.RdbOutput;
import java.io.IOException;
import java.util.Set;

/** Writes one data type in one form, and reads it in every form that Redis or Valkey has written. */
public interface ValueCodec<V extends Value> {
    /** The part of a value that is still to be written. The value doesn't change meanwhile. */
    interface Remainder {
        Remainder NONE = output -> true;

        /** Writes about {@link RdbOutput#sliceBytes()} more, and returns whether that was the last. */
        boolean writeSome(RdbOutput output);

        default void writeAll(RdbOutput output) {
            boolean written = false;
            while (!written) {
                written = writeSome(output);
            }
        }
    }

    ValueType<V> type();

    /** The type bytes that {@link #read} understands. */
    Set<Integer> readForms();

    /** The type byte that goes before the value's key. */
    int form(V value);

    /** Writes a small value whole, or the start of a large one. */
    Remainder write(V value, RdbOutput output);

    /** The input is untrusted: whatever is malformed in it must end in an {@link RdbFormatException}. */
    V read(int form, RdbInput input, Destination destination) throws IOException;
}
