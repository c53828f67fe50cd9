package dev.ebb.rdb.format;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import java.util.Arrays;
import org.agrona.collections.IntArrayList;

/**
 * Encodes RDB's lengths and strings. Strings are written plain and only noted, so that compressing them can be left to
 * another thread.
 */
public class RdbOutput extends ByteSink {
    public static final int SLICE_BYTES = 64 * 1024;

    /** Below this, LZF saves too little for its time. */
    private static final int MIN_COMPRESSED_BYTES = 64;

    private static final int MAX_INTEGER_WIDTH = 11;

    /** For each long string: where its length starts, where its bytes start, and where they end. */
    private final IntArrayList longStrings = new IntArrayList();

    private final int sliceBytes;

    public RdbOutput() {
        this(SLICE_BYTES);
    }

    RdbOutput(int sliceBytes) {
        this.sliceBytes = sliceBytes;
    }

    /** About how much of a big value a codec writes at a time. */
    public int sliceBytes() {
        return sliceBytes;
    }

    /** Writes a length of up to 64 bits. A negative number counts as unsigned. */
    public void length(long length) {
        if (length >>> 6 == 0) {
            append((int) length);
        } else if (length >>> 14 == 0) {
            appendBigEndian((Prefix.BITS_14 << 8) | length, 2);
        } else if (length >>> 32 == 0) {
            append(Prefix.BITS_32);
            appendBigEndian(length, Integer.BYTES);
        } else {
            append(Prefix.BITS_64);
            appendBigEndian(length, Long.BYTES);
        }
    }

    public void string(Slice bytes) {
        long number = bytes.length() <= MAX_INTEGER_WIDTH ? Numbers.parseOrMin(bytes) : Long.MIN_VALUE;
        if (number == (int) number) {
            integer((int) number);
            return;
        }
        int start = size();
        length(bytes.length());
        append(bytes);
        if (bytes.length() >= MIN_COMPRESSED_BYTES) {
            longStrings.addInt(start);
            longStrings.addInt(size() - bytes.length());
            longStrings.addInt(size());
        }
    }

    /** Writes a part of a string whose length has been written. */
    public void bytes(Slice part) {
        append(part);
    }

    public void string(String text) {
        string(Slice.of(text));
    }

    /** Compresses the long strings into the scratch output, and returns that. With no long strings it returns this one. */
    public RdbOutput compressed(Lzf lzf, RdbOutput scratch) {
        if (longStrings.isEmpty()) {
            return this;
        }
        scratch.reset();
        int copied = 0;
        for (int i = 0; i < longStrings.size(); i += 3) {
            int from = longStrings.getInt(i + 1);
            int length = longStrings.getInt(i + 2) - from;
            Slice packed = lzf.compress(array(), from, length);
            if (packed.length() + Long.BYTES < length) {
                scratch.append(array(), copied, longStrings.getInt(i) - copied);
                scratch.append(Prefix.LZF);
                scratch.length(packed.length());
                scratch.length(length);
                scratch.append(packed);
                copied = from + length;
            }
        }
        scratch.append(array(), copied, size() - copied);
        return scratch;
    }

    public void reset() {
        clear();
        longStrings.clear();
    }

    /** Removes the first bytes, which must not end inside a string, and returns the notes on their long strings. */
    int[] removeWithLongStrings(int count) {
        int[] notes = longStrings.toIntArray();
        int removed = 0;
        while (removed < notes.length && notes[removed] < count) {
            removed += 3;
        }
        longStrings.clear();
        for (int i = removed; i < notes.length; i++) {
            longStrings.addInt(notes[i] - count);
        }
        removeFirst(count);
        return Arrays.copyOf(notes, removed);
    }

    void noteLongStrings(int[] notes) {
        for (int note : notes) {
            longStrings.addInt(note);
        }
    }

    private void integer(int number) {
        int prefix = number == (byte) number ? Prefix.INT_8 : number == (short) number ? Prefix.INT_16 : Prefix.INT_32;
        append(prefix);
        appendLittleEndian(number, 1 << (prefix - Prefix.INT_8));
    }
}
