package dev.ebb.commands.strings;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.types.StringValue;
import org.jspecify.annotations.Nullable;

/** IFEQ or IFNE: a condition on the string that a key holds. */
enum Comparison {
    IFEQ,
    IFNE;

    static @Nullable Comparison named(Slice word) {
        if (word.is("ifeq")) {
            return IFEQ;
        }
        return word.is("ifne") ? IFNE : null;
    }

    /** A missing key equals nothing. */
    boolean holds(@Nullable StringValue value, Slice operand) {
        return (value != null && value.bytes().equals(operand)) == (this == IFEQ);
    }
}
