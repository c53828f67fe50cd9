package dev.ebb.rdb.format;

import dev.ebb.base.bytes.Slice;
import java.util.ArrayList;
import java.util.List;

/** Splits a {@link Listpack} where it lies, so that a huge element is never copied. */
final class ListpackReader {
    private final Slice bytes;
    private int position;

    ListpackReader(Slice bytes) {
        this.bytes = bytes;
    }

    List<Slice> readAll() throws RdbFormatException {
        long totalBytes = unsigned(4);
        long count = unsigned(2);
        List<Slice> elements = new ArrayList<>();
        for (int header = (int) unsigned(1); header != Listpack.END; header = (int) unsigned(1)) {
            int start = position - 1;
            elements.add(readElement(header));
            skip(Listpack.backLengthBytes(position - start));
        }
        if (totalBytes != bytes.length()
                || position != totalBytes
                || (count != Listpack.UNCOUNTED && count != elements.size())) {
            throw new RdbFormatException("a listpack does not match its header");
        }
        return elements;
    }

    private Slice readElement(int header) throws RdbFormatException {
        if (header < 0x80) {
            return Slice.of(header);
        }
        if (header < 0xc0) {
            return string(header & 0x3f);
        }
        if (header < 0xe0) {
            long bits = ((header & 0x1fL) << 8) | unsigned(1);
            return Slice.of(bits < 0x1000 ? bits : bits - 0x2000);
        }
        if (header < Listpack.LONG_STRING) {
            return string(((header & 0x0fL) << 8) | unsigned(1));
        }
        if (header == Listpack.LONG_STRING) {
            return string(unsigned(4));
        }
        if (header > Listpack.LONG_STRING + Listpack.INTEGER_BYTES.size()) {
            throw new RdbFormatException("a listpack has an element of unknown kind " + header);
        }
        int count = Listpack.INTEGER_BYTES.get(header - Listpack.LONG_STRING - 1);
        int unusedBits = Byte.SIZE * (Long.BYTES - count);
        return Slice.of((unsigned(count) << unusedBits) >> unusedBits);
    }

    private Slice string(long length) throws RdbFormatException {
        return bytes.part(skip(length), (int) length);
    }

    private long unsigned(int count) throws RdbFormatException {
        return bytes.littleEndianAt(skip(count), count);
    }

    /** Returns where the skipped bytes start. */
    private int skip(long count) throws RdbFormatException {
        if (count > bytes.length() - position) {
            throw new RdbFormatException("the data ends too early");
        }
        int start = position;
        position += (int) count;
        return start;
    }
}
