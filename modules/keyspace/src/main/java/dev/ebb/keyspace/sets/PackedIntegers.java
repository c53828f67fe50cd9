package dev.ebb.keyspace.sets;

import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.store.KeyRecord;

/**
 * A small set of integers in its key's record, in ascending order, and all as wide as the widest has had to be.
 *
 * <pre>
 * | mark: 2 | width: 1 | number: 2, 4 or 8 ... |
 * </pre>
 *
 * <p>The mark is the varint for zero, padded to two bytes. Packed strings never start with a padded varint, so the mark
 * tells the two forms apart.
 */
final class PackedIntegers {
    private static final short MARK = 0x0080;
    private static final int WIDTH = 2;
    private static final int HEADER_BYTES = 3;

    private final Entry entry;
    private final KeyRecord record;

    PackedIntegers(Entry entry) {
        this.entry = entry;
        record = entry.record();
    }

    /** Whether a packed set is in this form. */
    boolean isPresent() {
        return record.payloadLength() >= HEADER_BYTES && (short) record.buffer().getChar(record.payloadAt()) == MARK;
    }

    int size() {
        return isPresent() ? (record.payloadLength() - HEADER_BYTES) / width() : 0;
    }

    long get(int index) {
        return read(index, width());
    }

    /** The number's index or, if it is absent, the complement of the index that it would take. */
    int indexOf(long number) {
        int low = 0;
        int high = size() - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            long found = get(middle);
            if (found == number) {
                return middle;
            } else if (found < number) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return ~low;
    }

    /** Adds a number that is absent, to this form or to an empty payload. */
    void add(long number) {
        int index = ~indexOf(number);
        int width = number == (short) number ? Short.BYTES : number == (int) number ? Integer.BYTES : Long.BYTES;
        if (isPresent() && width <= width()) {
            entry.splice(HEADER_BYTES + index * width(), 0, width());
        } else {
            widenAround(index, width);
        }
        write(index, number);
    }

    void removeAt(int index) {
        entry.splice(HEADER_BYTES + index * width(), width(), 0);
    }

    /** Rewrites the numbers from the last to the first, and leaves a gap at the index. */
    private void widenAround(int gap, int width) {
        int size = size();
        int oldWidth = size == 0 ? width : width();
        entry.splice(record.payloadLength(), 0, HEADER_BYTES + (size + 1) * width - record.payloadLength());
        record.buffer().putChar(record.payloadAt(), (char) MARK);
        record.buffer().put(record.payloadAt() + WIDTH, (byte) width);
        for (int index = size - 1; index >= 0; index--) {
            write(index < gap ? index : index + 1, read(index, oldWidth));
        }
    }

    private int width() {
        return record.buffer().get(record.payloadAt() + WIDTH);
    }

    private long read(int index, int width) {
        int at = record.payloadAt() + HEADER_BYTES + index * width;
        return switch (width) {
            case Short.BYTES -> (short) record.buffer().getChar(at);
            case Integer.BYTES -> record.buffer().getInt(at);
            default -> record.buffer().getLong(at);
        };
    }

    private void write(int index, long number) {
        int at = record.payloadAt() + HEADER_BYTES + index * width();
        switch (width()) {
            case Short.BYTES -> record.buffer().putChar(at, (char) number);
            case Integer.BYTES -> record.buffer().putInt(at, (int) number);
            default -> record.buffer().putLong(at, number);
        }
    }
}
