package dev.ebb.rdb.format;

import dev.ebb.base.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The packed list of files from before Redis 7.
 *
 * <pre>
 * ziplist  | total bytes: 4 | offset of the last element: 4 | count: 2 | element ... | 0xff |
 * element  | length of the one before: 1, or 0xfe and 4 | header | bytes |
 * header   00, 01 or 10 + big-endian length of 6, 14 or 32 bits; or 11, for one of the integers below
 * </pre>
 */
public final class Ziplist {
    private static final int UNCOUNTED = 0xffff;
    private static final int LONG_PREVIOUS = 0xfe;
    private static final int END = 0xff;
    private static final int TINY_ZERO = 0xf1;
    private static final int TINY_TWELVE = 0xfd;

    private Ziplist() {}

    /** Copies of the elements, with integers in decimal. */
    public static List<Slice> decode(Slice bytes) throws IOException {
        RdbInput input = new RdbInput(bytes);
        long totalBytes = input.littleEndian(4);
        input.bytes(4);
        long count = input.littleEndian(2);
        List<Slice> decoded = new ArrayList<>();
        for (int previous = input.unsignedByte(); previous != END; previous = input.unsignedByte()) {
            input.bytes(previous == LONG_PREVIOUS ? 4 : 0);
            decoded.add(readElement(input.unsignedByte(), input));
        }
        if (totalBytes != bytes.length()
                || input.position() != totalBytes
                || (count != UNCOUNTED && count != decoded.size())) {
            throw new RdbFormatException("a ziplist does not match its header");
        }
        return decoded;
    }

    private static Slice readElement(int header, RdbInput input) throws IOException {
        return switch (header >>> 6) {
            case 0 -> input.bytes(header).copy();
            case 1 -> input.bytes(((header & 0x3f) << 8) | input.unsignedByte()).copy();
            case 2 ->
                input.bytes((int) Math.min(input.bigEndian(4), Integer.MAX_VALUE))
                        .copy();
            default ->
                Slice.of(
                        header >= TINY_ZERO && header <= TINY_TWELVE
                                ? header - TINY_ZERO
                                : input.signedLittleEndian(integerBytes(header)));
        };
    }

    private static int integerBytes(int header) throws RdbFormatException {
        return switch (header) {
            case 0xfe -> 1;
            case 0xc0 -> 2;
            case 0xf0 -> 3;
            case 0xd0 -> 4;
            case 0xe0 -> 8;
            default -> throw new RdbFormatException("a ziplist has an element of unknown kind " + header);
        };
    }
}
