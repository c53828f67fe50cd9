package dev.ebb.keyspace.types;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.LongString;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.ValueType;
import dev.ebb.resp.RespWriter;

/** A string of bytes: packed into its key's record, or a {@link LongString}. */
public final class StringValue extends Value {
    public static final ValueType<StringValue> TYPE =
            new ValueType<>(ValueType.STRING_ID, "string", StringValue.class, StringValue::new);

    /** The longest string that Redis calls {@code embstr}. */
    private static final int EMBEDDED_BYTES = 44;

    private final byte[] digits = new byte[Numbers.MAX_WIDTH];
    private final Slice number = new Slice();
    private final Slice linked = new Slice();

    private StringValue(Entry entry) {
        super(entry);
    }

    public Slice bytes() {
        return entry.isLinked() ? LongString.bytes(entry.memory(), entry.root(), linked) : entry.payload();
    }

    public int length() {
        return bytes().length();
    }

    /** Replies with the bytes. Those of a long string go from the store to the socket, with no copy between. */
    public void writeTo(RespWriter reply) {
        if (entry.isLinked()) {
            reply.bulk(LongString.lend(entry.memory(), entry.root()));
        } else {
            reply.bulk(bytes());
        }
    }

    /** Replaces the bytes and keeps the deadline. */
    public void set(Slice bytes) {
        if (bytes.length() > entry.packing().stringBytes) {
            LongString.resize(entry, bytes.length(), linked.wrap(bytes, 0, 0));
            bytes().overwrite(0, bytes);
        } else if (entry.isLinked()) {
            long block = entry.root();
            entry.unlink(bytes);
            entry.free(block);
        } else {
            entry.setPayload(bytes);
        }
    }

    public void set(long value) {
        int start = Numbers.write(value, digits, digits.length);
        set(number.wrap(digits, start, digits.length - start));
    }

    /** Overwrites from an offset on, and first pads with zeros if the string is too short. */
    public void write(int offset, Slice bytes) {
        int oldLength = length();
        if (offset + bytes.length() > oldLength) {
            lengthen(offset + bytes.length());
            bytes().zero(oldLength, Math.max(0, offset - oldLength));
        }
        bytesToChange().overwrite(offset, bytes);
    }

    /** Appends to a string whose final length is known. It takes all its memory at once, so it is not copied as it grows. */
    public void appendTowards(int finalLength, Slice bytes) {
        int oldLength = length();
        if (finalLength > entry.packing().stringBytes) {
            LongString.resize(entry, finalLength, bytes());
            LongString.shorten(entry, oldLength + bytes.length());
        }
        write(oldLength, bytes);
    }

    /** Overwrites a byte that is there. */
    public void writeByte(int offset, int oneByte) {
        bytesToChange().overwrite(offset, (byte) oneByte);
    }

    /** The bytes, for a caller that is about to change them where they are. */
    public Slice bytesToChange() {
        if (isLent()) {
            LongString.resize(entry, length(), bytes());
        }
        entry.beginChange();
        return bytes();
    }

    /** Whether an unsent reply is reading the bytes. Any change then needs memory for a copy, and so can fail. */
    public boolean isLent() {
        return entry.isLinked() && entry.memory().isLent(entry.root());
    }

    public void padTo(int length) {
        int oldLength = length();
        if (length > oldLength) {
            lengthen(length);
            bytes().zero(oldLength, length - oldLength);
        }
    }

    @Override
    protected boolean disposeSome() {
        entry.free(entry.root());
        return true;
    }

    @Override
    protected long relocateSome(long cursor) {
        entry.root(entry.relocate(entry.root()));
        return 0;
    }

    /** The added bytes are whatever the memory held. */
    private void lengthen(int length) {
        if (entry.isLinked() || length > entry.packing().stringBytes) {
            LongString.resize(entry, length, bytes());
        } else {
            entry.splice(length(), 0, length - length());
        }
    }

    @Override
    public String encoding() {
        if (Numbers.isLong(bytes())) {
            return "int";
        }
        return length() <= EMBEDDED_BYTES ? "embstr" : "raw";
    }

    @Override
    protected void copyLinked(Value source) {
        set(((StringValue) source).bytes());
    }
}
