package dev.ebb.base.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A view of bytes that live elsewhere: in an array, such as a connection's read buffer, or in a page of stored data.
 *
 * <p>Views are re-pointed instead of allocated, so one is good only until its owner moves on. Whoever keeps bytes, or
 * uses them as a map key, takes a {@link #copy()}.
 */
public final class Slice implements Comparable<Slice> {
    private static final byte[] NO_BYTES = {};

    /** Up to here, moving words beats the fixed cost of a bulk copy. */
    private static final int SHORT_BYTES = 64;

    private byte[] array = NO_BYTES;
    private @Nullable OffHeap page;
    private int offset;
    private int length;
    private long knownHash;

    public static Slice of(byte[] bytes) {
        return new Slice().wrap(bytes, 0, bytes.length);
    }

    public static Slice of(String text) {
        return of(text.getBytes(UTF_8));
    }

    public static Slice of(long number) {
        byte[] digits = new byte[Numbers.width(number)];
        Numbers.write(number, digits, digits.length);
        return of(digits);
    }

    public Slice wrap(byte[] bytes, int from, int count) {
        array = bytes;
        page = null;
        offset = from;
        length = count;
        knownHash = 0;
        return this;
    }

    /** Points at part of a buffer. */
    public Slice wrap(OffHeap buffer, int from, int count) {
        array = NO_BYTES;
        page = buffer;
        offset = from;
        length = count;
        knownHash = 0;
        return this;
    }

    /** Points at part of another view, which may be this one. */
    public Slice wrap(Slice whole, int from, int count) {
        Objects.checkFromIndexSize(from, count, whole.length);
        array = whole.array;
        page = whole.page;
        offset = whole.offset + from;
        length = count;
        knownHash = 0;
        return this;
    }

    /** A new view of part of these bytes. */
    public Slice part(int from, int count) {
        return new Slice().wrap(this, from, count);
    }

    public int length() {
        return length;
    }

    /** What {@link #rememberHash} was given since this view was last pointed at anything, or 0. */
    public long knownHash() {
        return knownHash;
    }

    /** For bytes that will not change while they are viewed, and that only one server hashes. */
    public void rememberHash(long hash) {
        knownHash = hash;
    }

    public boolean isEmpty() {
        return length == 0;
    }

    public byte byteAt(int index) {
        OffHeap buffer = page;
        return buffer == null ? array[offset + index] : buffer.get(offset + index);
    }

    public int unsignedAt(int index) {
        return byteAt(index) & 0xff;
    }

    /** Eight bytes, little-endian. */
    public long longAt(int index) {
        OffHeap buffer = page;
        return buffer == null ? OffHeap.longIn(array, offset + index) : buffer.getLong(offset + index);
    }

    /** Up to eight bytes, little-endian and unsigned. */
    public long littleEndianAt(int index, int count) {
        OffHeap buffer = page;
        if (buffer != null && count > 0 && offset + index <= buffer.capacity() - Long.BYTES) {
            // One load takes eight bytes of the page, and the mask drops those that weren't asked for.
            return buffer.getLong(offset + index) & (-1L >>> (Long.SIZE - Byte.SIZE * count));
        }
        long word = 0;
        for (int i = count - 1; i >= 0; i--) {
            word = word << 8 | unsignedAt(index + i);
        }
        return word;
    }

    /** The first index from this one on that holds the byte, or the length if none does. */
    public int indexOrEnd(byte wanted, int from) {
        int at = from;
        for (; at <= length - Long.BYTES; at += Long.BYTES) {
            // Equal bytes become zero, and the lowest zero byte is the first to borrow in the subtraction.
            long differences = longAt(at) ^ (wanted & 0xff) * 0x0101010101010101L;
            long zeros = (differences - 0x0101010101010101L) & ~differences & 0x8080808080808080L;
            if (zeros != 0) {
                return at + Long.numberOfTrailingZeros(zeros) / Byte.SIZE;
            }
        }
        while (at < length && byteAt(at) != wanted) {
            at++;
        }
        return at;
    }

    public void copyTo(byte[] target, int at) {
        OffHeap buffer = page;
        if (buffer == null) {
            System.arraycopy(array, offset, target, at, length);
        } else if (length >= Long.BYTES && length <= SHORT_BYTES) {
            int last = length - Long.BYTES;
            for (int i = 0; i < last; i += Long.BYTES) {
                OffHeap.putLongIn(target, at + i, buffer.getLong(offset + i));
            }
            OffHeap.putLongIn(target, at + last, buffer.getLong(offset + last));
        } else {
            buffer.get(offset, target, at, length);
        }
    }

    /** Copies into a buffer. The two may overlap. */
    public void copyTo(OffHeap target, int at) {
        OffHeap buffer = page;
        if (buffer != null && !buffer.equals(target) && length >= Long.BYTES && length <= SHORT_BYTES) {
            int last = length - Long.BYTES;
            for (int i = 0; i < last; i += Long.BYTES) {
                target.putLong(at + i, buffer.getLong(offset + i));
            }
            target.putLong(at + last, buffer.getLong(offset + last));
        } else if (buffer != null) {
            target.put(at, buffer, offset, length);
        } else if (length >= Long.BYTES && length <= SHORT_BYTES) {
            int last = length - Long.BYTES;
            for (int i = 0; i < last; i += Long.BYTES) {
                target.putLong(at + i, OffHeap.longIn(array, offset + i));
            }
            target.putLong(at + last, OffHeap.longIn(array, offset + last));
        } else {
            target.put(at, array, offset, length);
        }
    }

    /** Like {@link #copyTo(OffHeap, int)}, but quicker for many bytes and a target that is not in the cache. */
    public void copyToCold(OffHeap target, int at) {
        if (page == null) {
            copyTo(target, at);
        } else {
            target.putCold(at, page, offset, length);
        }
    }

    /** Changes bytes of a view that is off the heap. The two ranges may overlap. */
    public void overwrite(int index, Slice bytes) {
        bytes.copyTo(requireNonNull(page), offset + Objects.checkFromIndexSize(index, bytes.length, length));
    }

    public void overwrite(int index, byte oneByte) {
        requireNonNull(page).put(offset + Objects.checkIndex(index, length), oneByte);
    }

    /** Clears bytes of a view that is off the heap. */
    public void zero(int index, int count) {
        requireNonNull(page).zero(offset + Objects.checkFromIndexSize(index, count, length), count);
    }

    /** A view for a library, good for as long as this one. */
    public ByteBuffer asByteBuffer() {
        return page == null ? ByteBuffer.wrap(array, offset, length) : page.asByteBuffer(offset, length);
    }

    /** Where the bytes are, for a system call; 0 if they are on the heap. */
    public long address() {
        return page == null ? 0 : page.range(offset, length);
    }

    public byte[] toBytes() {
        byte[] bytes = new byte[length];
        copyTo(bytes, 0);
        return bytes;
    }

    public Slice copy() {
        return of(toBytes());
    }

    /** Whether a buffer holds these bytes at the given place. */
    public boolean isAt(OffHeap buffer, int at) {
        int last = length - Long.BYTES;
        if (last < 0) {
            for (int i = 0; i < length; i++) {
                if (byteAt(i) != buffer.get(at + i)) {
                    return false;
                }
            }
            return true;
        }
        for (int i = 0; i < last; i += Long.BYTES) {
            if (longAt(i) != buffer.getLong(at + i)) {
                return false;
            }
        }
        return longAt(last) == buffer.getLong(at + last);
    }

    /** Whether this is the given lower-case ASCII keyword, in any letter case. */
    public boolean is(String keyword) {
        if (length != keyword.length()) {
            return false;
        }
        for (int i = 0; i < length; i++) {
            if (lowerCaseAt(i) != keyword.charAt(i)) {
                return false;
            }
        }
        return true;
    }

    /** Its first eight bytes, or all if it has fewer, as one number, with ASCII letters in lower case. */
    public long lowerCaseHead() {
        long head = littleEndianAt(0, Math.min(length, Long.BYTES));
        // Adding to the low seven bits of each byte sets its top bit exactly if it has reached a bound.
        long low = head & 0x7f7f7f7f7f7f7f7fL;
        long fromA = low + 0x3f3f3f3f3f3f3f3fL;
        long pastZ = low + 0x2525252525252525L;
        long capitals = fromA & ~pastZ & ~head & 0x8080808080808080L;
        return head | capitals >>> 2;
    }

    public int lowerCaseAt(int index) {
        int letter = unsignedAt(index);
        return letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter;
    }

    /** The text in lower case, to switch on. */
    public String keyword() {
        return toString().toLowerCase(Locale.ROOT);
    }

    /** Orders as unsigned bytes, with a prefix before what extends it. */
    @Override
    public int compareTo(Slice other) {
        int common = Math.min(length, other.length);
        if (common < Long.BYTES) {
            return compare(littleEndianAt(0, common), other.littleEndianAt(0, common), other);
        }
        // The last word may overlap the one before it, whose bytes are known to be equal.
        int last = common - Long.BYTES;
        int at = 0;
        while (at < last && longAt(at) == other.longAt(at)) {
            at += Long.BYTES;
        }
        return compare(longAt(Math.min(at, last)), other.longAt(Math.min(at, last)), other);
    }

    /** Takes the first words that differ, or else the last that both have. */
    private int compare(long word, long otherWord, Slice other) {
        return word == otherWord
                ? length - other.length
                : Long.compareUnsigned(Long.reverseBytes(word), Long.reverseBytes(otherWord));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Slice slice && length == slice.length && compareTo(slice) == 0;
    }

    @Override
    public int hashCode() {
        int hash = 0;
        for (int i = 0; i < length; i++) {
            hash = 31 * hash + byteAt(i);
        }
        return hash;
    }

    /** The bytes as UTF-8 text. */
    @Override
    public String toString() {
        return page == null ? new String(array, offset, length, UTF_8) : new String(toBytes(), UTF_8);
    }
}
