package dev.ebb.rdb.format;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import java.io.IOException;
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
    private static final int UNCOUNTED = 0xffff;
    private static final int END = 0xff;
    private static final int LONG_STRING = 0xf0;
    private static final int[] INTEGER_BYTES = {2, 3, 4, 8};

    private final ByteSink elements = new ByteSink();
    private int count;

    /** Copies of the elements, with integers in decimal. */
    public static List<Slice> decode(Slice bytes) throws IOException {
        RdbInput input = new RdbInput(bytes);
        long totalBytes = input.littleEndian(4);
        long count = input.littleEndian(2);
        List<Slice> decoded = new ArrayList<>();
        for (int header = input.unsignedByte(); header != END; header = input.unsignedByte()) {
            long start = input.position() - 1;
            decoded.add(readElement(header, input));
            input.bytes(backLengthBytes(input.position() - start));
        }
        if (totalBytes != bytes.length()
                || input.position() != totalBytes
                || (count != UNCOUNTED && count != decoded.size())) {
            throw new RdbFormatException("a listpack does not match its header");
        }
        return decoded;
    }

    public Listpack add(long number) {
        int start = elements.size();
        if (number >= 0 && number < 0x80) {
            elements.append((int) number);
        } else if (number >= -0x1000 && number < 0x1000) {
            elements.appendBigEndian(0xc000 | (number & 0x1fff), 2);
        } else {
            int size = 0;
            while (size < INTEGER_BYTES.length - 1
                    && number >> (8 * INTEGER_BYTES[size] - 1) != number >> (Long.SIZE - 1)) {
                size++;
            }
            elements.append(LONG_STRING + 1 + size);
            elements.appendLittleEndian(number, INTEGER_BYTES[size]);
        }
        return endElement(start);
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
        elements.append(text);
        return endElement(start);
    }

    public Slice encode() {
        ByteSink whole = new ByteSink();
        whole.appendLittleEndian(HEADER_BYTES + elements.size() + 1L, 4);
        whole.appendLittleEndian(Math.min(count, UNCOUNTED), 2);
        whole.append(elements.view());
        whole.append(END);
        return whole.view();
    }

    private Listpack endElement(int start) {
        int length = elements.size() - start;
        int groups = backLengthBytes(length);
        for (int group = groups - 1; group >= 0; group--) {
            elements.append(((length >>> (7 * group)) & 0x7f) | (group == groups - 1 ? 0 : 0x80));
        }
        count++;
        return this;
    }

    private static Slice readElement(int header, RdbInput input) throws IOException {
        if (header < 0x80) {
            return Slice.of(header);
        }
        if (header < 0xc0) {
            return input.bytes(header & 0x3f).copy();
        }
        if (header < 0xe0) {
            int bits = ((header & 0x1f) << 8) | input.unsignedByte();
            return Slice.of(bits < 0x1000 ? bits : bits - 0x2000);
        }
        if (header < LONG_STRING) {
            return input.bytes(((header & 0x0f) << 8) | input.unsignedByte()).copy();
        }
        if (header == LONG_STRING) {
            return input.bytes((int) Math.min(input.littleEndian(4), Integer.MAX_VALUE))
                    .copy();
        }
        if (header > LONG_STRING + INTEGER_BYTES.length) {
            throw new RdbFormatException("a listpack has an element of unknown kind " + header);
        }
        return Slice.of(input.signedLittleEndian(INTEGER_BYTES[header - LONG_STRING - 1]));
    }

    /** Each byte holds seven bits. From two bytes on, Redis adds a byte at one less than a power of 128, and so must Ebb. */
    private static int backLengthBytes(long length) {
        return length < 0x80 ? 1 : (Long.SIZE + 6 - Long.numberOfLeadingZeros(length + 1)) / 7;
    }
}
