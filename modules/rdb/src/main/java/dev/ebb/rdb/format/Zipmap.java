package dev.ebb.rdb.format;

import dev.ebb.base.bytes.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The packed hash of files from before Redis 2.6.
 *
 * <pre>
 * zipmap  | count, if below 254: 1 | pair ... | 0xff |
 * pair    | length | field | length | unused bytes: 1 | value | the unused bytes |
 * length  1 byte, or 0xfe and 4
 * </pre>
 */
public final class Zipmap {
    private static final int LONG = 0xfe;
    private static final int END = 0xff;

    private Zipmap() {}

    /** Copies of each field and its value. */
    public static List<Slice> decode(Slice bytes) throws IOException {
        RdbInput input = new RdbInput(bytes);
        int count = input.unsignedByte();
        List<Slice> decoded = new ArrayList<>();
        for (int first = input.unsignedByte(); first != END; first = input.unsignedByte()) {
            decoded.add(input.bytes(length(first, input)).copy());
            int valueLength = length(input.unsignedByte(), input);
            int unused = input.unsignedByte();
            decoded.add(input.bytes(valueLength).copy());
            input.bytes(unused);
        }
        if (input.position() != bytes.length() || (count < LONG && 2 * count != decoded.size())) {
            throw new RdbFormatException("a zipmap does not match its header");
        }
        return decoded;
    }

    private static int length(int first, RdbInput input) throws IOException {
        return first == LONG ? (int) Math.min(input.littleEndian(4), Integer.MAX_VALUE) : first;
    }
}
