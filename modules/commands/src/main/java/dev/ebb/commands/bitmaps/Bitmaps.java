package dev.ebb.commands.bitmaps;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Staging;
import dev.ebb.keyspace.types.StringValue;

/** Finds the strings and the bits that the words of a bitmap command name. */
final class Bitmaps {
    private static final KeyEvent SETBIT = new KeyEvent("setbit", KeyEvent.Category.STRING);
    private static final Slice EMPTY = new Slice();
    private static final String BAD_OFFSET = "bit offset is not an integer or out of range";

    private Bitmaps() {}

    /** A missing key is an empty string. */
    static Slice find(Call call, int index) {
        StringValue value = call.find(index, StringValue.TYPE);
        return value == null ? EMPTY : value.bytes();
    }

    /** The first key's string, created or padded so that it has at least so many bits. */
    static StringValue editWithRoom(Call call, long bits) {
        StringValue value = call.edit(1, StringValue.TYPE, SETBIT);
        if (value == null) {
            // An empty string is a value, so it would stay behind if there were no memory to pad it.
            try (Staging staging = call.keyspace().newStaging(call.word(1))) {
                staging.database()
                        .create(call.word(1), StringValue.TYPE, KeyEvent.QUIET)
                        .padTo(Bits.bytesFor(bits));
                return (StringValue) staging.publish(call.database(), SETBIT);
            }
        }
        value.padTo(Bits.bytesFor(bits));
        return value;
    }

    /** The first bit of the field with this number, where all have the same width. */
    static long offset(Call call, Slice number, int width) {
        long fields = Call.parseInteger(number, BAD_OFFSET);
        if (fields < 0 || fields > (call.maxStringBytes() * Byte.SIZE - 1) / width) {
            throw Errors.of(BAD_OFFSET);
        }
        return fields * width;
    }
}
