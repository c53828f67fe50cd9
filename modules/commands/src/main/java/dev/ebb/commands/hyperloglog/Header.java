package dev.ebb.commands.hyperloglog;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.types.StringValue;

/**
 * The start of a sketch. Its registers follow, {@link Dense} or {@link Sparse}.
 *
 * <pre>
 * | "HYLL" | 0 dense, 1 sparse | unused: 3 | the last estimate, little-endian: 8 |   its top bit marks it stale
 * </pre>
 */
final class Header {
    static final int BYTES = 16;

    private static final Slice MAGIC = Slice.of("HYLL");
    private static final int ENCODING = 4;
    private static final int ESTIMATE = 8;
    private static final byte DENSE = 0;
    private static final byte SPARSE = 1;
    private static final int STALE = 0x80;

    private Header() {}

    static void appendSparse(ByteSink sketch) {
        sketch.append(MAGIC);
        sketch.appendLittleEndian(SPARSE, ESTIMATE - ENCODING);
        sketch.appendLittleEndian(0, Long.BYTES);
    }

    static void markDense(byte[] sketch) {
        sketch[ENCODING] = DENSE;
    }

    static boolean isValid(Slice sketch) {
        return sketch.length() >= BYTES
                && sketch.littleEndianAt(0, ENCODING) == MAGIC.littleEndianAt(0, ENCODING)
                && (isDense(sketch) ? sketch.length() == Dense.BYTES : sketch.byteAt(ENCODING) == SPARSE);
    }

    static boolean isDense(Slice sketch) {
        return sketch.byteAt(ENCODING) == DENSE;
    }

    /** Negative if it is stale. */
    static long estimate(Slice sketch) {
        return sketch.longAt(ESTIMATE);
    }

    static void keepEstimate(StringValue sketch, long estimate) {
        for (int i = 0; i < Long.BYTES; i++) {
            sketch.writeByte(ESTIMATE + i, (int) (estimate >>> (Byte.SIZE * i)));
        }
    }

    static void markStale(StringValue sketch) {
        sketch.writeByte(BYTES - 1, sketch.bytes().byteAt(BYTES - 1) | STALE);
    }
}
