package dev.ebb.commands.strings;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.types.StringValue;
import org.jspecify.annotations.Nullable;

/** A condition on the string that a key holds: that it equals a value or has a digest, or that it does not. */
enum Comparison {
    IFEQ,
    IFNE,
    IFDEQ,
    IFDNE;

    static @Nullable Comparison named(Slice word) {
        if (word.is("ifeq")) {
            return IFEQ;
        }
        if (word.is("ifne")) {
            return IFNE;
        }
        if (word.is("ifdeq")) {
            return IFDEQ;
        }
        return word.is("ifdne") ? IFDNE : null;
    }

    boolean isByDigest() {
        return this == IFDEQ || this == IFDNE;
    }

    /** A missing key equals nothing. */
    boolean holds(@Nullable StringValue value, Slice operand) {
        return switch (this) {
            case IFEQ -> value != null && value.bytes().equals(operand);
            case IFNE -> !IFEQ.holds(value, operand);
            case IFDEQ -> value != null && StringDigest.matches(value.bytes(), operand);
            case IFDNE -> !IFDEQ.holds(value, operand);
        };
    }
}
