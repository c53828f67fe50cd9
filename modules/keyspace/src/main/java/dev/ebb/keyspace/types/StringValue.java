package dev.ebb.keyspace.types;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.ValueType;

/** A string of bytes, always packed into its key's record. */
public final class StringValue extends Value {
    public static final ValueType<StringValue> TYPE = new ValueType<>(0, "string", StringValue.class, StringValue::new);

    /** The longest string that Redis calls {@code embstr}. */
    private static final int EMBEDDED_BYTES = 44;

    private final byte[] digits = new byte[Numbers.MAX_WIDTH];
    private final Slice number = new Slice();

    private StringValue(Entry entry) {
        super(entry);
    }

    public Slice bytes() {
        return entry.payload();
    }

    public int length() {
        return bytes().length();
    }

    /** Replaces the bytes and keeps the deadline. */
    public void set(Slice bytes) {
        entry.setPayload(bytes);
    }

    public void set(long value) {
        int start = Numbers.write(value, digits, digits.length);
        set(number.wrap(digits, start, digits.length - start));
    }

    /** Overwrites from an offset on, and first pads with zeros if the string is too short. */
    public void write(int offset, Slice bytes) {
        padTo(offset + bytes.length());
        entry.write(offset, bytes);
    }

    /** Overwrites a byte that is there. */
    public void writeByte(int offset, int oneByte) {
        entry.writeByte(offset, oneByte);
    }

    public void padTo(int length) {
        if (length > length()) {
            entry.extendPayload(length);
        }
    }

    @Override
    public String encoding() {
        if (Numbers.isLong(bytes())) {
            return "int";
        }
        return length() <= EMBEDDED_BYTES ? "embstr" : "raw";
    }
}
