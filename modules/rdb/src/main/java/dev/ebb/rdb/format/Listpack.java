package dev.ebb.rdb.format;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import java.util.ArrayList;
import java.util.List;

/**
 * Redis's packed list of strings and integers, as RDB files hold it.
 *
 * <pre>
 * listpack  | total bytes: 4 | count: 2 | element ... | 0xff |
 * element   | header, by its top bits | bytes | the length of those two, to walk backwards by: 1 to 5 |
 * header    0 + 7-bit integer    10 + 6-bit length    110 + 13-bit integer    1110 + 12-bit length
 *           0xf0 + 32-bit length    0xf1 to 0xf4 + integer of 2, 3, 4 or 8 bytes
 * </pre>
 */
public final class Listpack {
    private static final int HEADER_BYTES = 6;
    static final int UNCOUNTED = 0xffff;
    static final int END = 0xff;
    static final int LONG_STRING = 0xf0;
    static final List<Integer> INTEGER_BYTES = List.of(2, 3, 4, 8);

    /** An element that is longer is not copied in. It must stay unchanged until the listpack has been written. */
    private static final int HUGE_BYTES = 256 * 1024;

    /** @param position how many bytes of {@link #elements} come before it */
    private record Huge(int position, Slice bytes) {}

    private final ByteSink elements = new ByteSink();
    private final List<Huge> huge = new ArrayList<>();
    private long hugeBytes;
    private int count;

    /** The elements, with integers in decimal. The others are views, which are good for as long as the given bytes. */
    public static List<Slice> decode(Slice bytes) throws RdbFormatException {
        return new ListpackReader(bytes).readAll();
    }

    public Listpack add(long number) {
        int start = elements.size();
        if (number >= 0 && number < 0x80) {
            elements.append((int) number);
        } else if (number >= -0x1000 && number < 0x1000) {
            elements.appendBigEndian(0xc000 | (number & 0x1fff), 2);
        } else {
            int size = 0;
            while (size < INTEGER_BYTES.size() - 1
                    && number >> (8 * INTEGER_BYTES.get(size) - 1) != number >> (Long.SIZE - 1)) {
                size++;
            }
            elements.append(LONG_STRING + 1 + size);
            elements.appendLittleEndian(number, INTEGER_BYTES.get(size));
        }
        return endElement(elements.size() - start);
    }

    public Listpack add(Slice text) {
        if (Numbers.isLong(text)) {
            return add(Numbers.parseOrMin(text));
        }
        int start = elements.size();
        if (text.length() < 0x40) {
            elements.append(0x80 | text.length());
        } else if (text.length() < 0x1000) {
            elements.appendBigEndian(0xe000 | text.length(), 2);
        } else {
            elements.append(LONG_STRING);
            elements.appendLittleEndian(text.length(), 4);
        }
        if (text.length() <= HUGE_BYTES) {
            elements.append(text);
            return endElement(elements.size() - start);
        }
        huge.add(new Huge(elements.size(), text.part(0, text.length())));
        hugeBytes += text.length();
        return endElement(elements.size() - start + text.length());
    }

    public Slice encode() {
        RdbOutput whole = new RdbOutput();
        writeBytes(whole);
        return whole.view();
    }

    /** Writes it as one RDB string. With a huge element it goes in pieces, and so uncompressed. */
    public void writeTo(RdbOutput output) {
        if (huge.isEmpty()) {
            output.string(encode());
        } else {
            output.length(totalBytes());
            writeBytes(output);
        }
    }

    private long totalBytes() {
        return HEADER_BYTES + hugeBytes + elements.size() + 1;
    }

    private void writeBytes(RdbOutput output) {
        output.appendLittleEndian(totalBytes(), 4);
        output.appendLittleEndian(Math.min(count, UNCOUNTED), 2);
        int written = 0;
        for (Huge element : huge) {
            output.append(elements.array(), written, element.position - written);
            output.bytes(element.bytes);
            written = element.position;
        }
        output.append(elements.array(), written, elements.size() - written);
        output.append(END);
    }

    private Listpack endElement(int length) {
        int groups = backLengthBytes(length);
        for (int group = groups - 1; group >= 0; group--) {
            elements.append(((length >>> (7 * group)) & 0x7f) | (group == groups - 1 ? 0 : 0x80));
        }
        count++;
        return this;
    }

    /** Each byte holds seven bits. From two bytes on, Redis adds a byte at one less than a power of 128, and so must Ebb. */
    static int backLengthBytes(long length) {
        return length < 0x80 ? 1 : (Long.SIZE + 6 - Long.numberOfLeadingZeros(length + 1)) / 7;
    }
}
