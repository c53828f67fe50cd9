package dev.ebb.rdb.codec;

import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.rdb.format.BlockOutput;
import dev.ebb.rdb.format.RdbInput;
import dev.ebb.rdb.format.RdbOutput;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** Copies a value of any type by decoding it as it is encoded, so that a large one is never on the heap whole. */
public final class ValueCopier {
    private final ValueCodecs codecs = new ValueCodecs(Dialect.REDIS);

    public void copy(Value value, Destination destination, ChunkPool pool) {
        if (value instanceof StringValue string) {
            destination.put(StringValue.TYPE, string.bytes());
            return;
        }
        RdbInput input = encode(value, pool);
        try {
            codecs.read(codecs.form(value), input, destination);
        } catch (IOException e) {
            throw new UncheckedIOException("a codec cannot read what it wrote", e);
        } finally {
            input.release();
        }
    }

    private RdbInput encode(Value value, ChunkPool pool) {
        if (value.isBig()) {
            BlockOutput output = new BlockOutput(pool, RdbOutput.SLICE_BYTES, RdbOutput.SLICE_BYTES);
            return new RdbInput(new Pieces(output, codecs.begin(value, output)), Long.MAX_VALUE, pool);
        }
        RdbOutput output = new RdbOutput();
        codecs.writeWhole(value, output);
        return new RdbInput(output.view());
    }

    /** Encodes the next piece whenever the last has been read. */
    private static final class Pieces extends InputStream {
        private final RdbOutput piece = new RdbOutput();
        private final BlockOutput encoded;
        private final ValueCodec.Remainder remainder;
        private int next;
        private boolean isLast;

        Pieces(BlockOutput encoded, ValueCodec.Remainder remainder) {
            this.encoded = encoded;
            this.remainder = remainder;
        }

        @Override
        public int read() {
            return hasMore() ? piece.array()[next++] & 0xff : -1;
        }

        @Override
        public int read(byte[] target, int at, int wanted) {
            if (!hasMore()) {
                return -1;
            }
            int count = Math.min(wanted, piece.size() - next);
            System.arraycopy(piece.array(), next, target, at, count);
            next += count;
            return count;
        }

        private boolean hasMore() {
            while (next == piece.size() && (encoded.hasBytes() || !isLast)) {
                if (encoded.hasBytes()) {
                    encoded.moveBlockTo(piece);
                    next = 0;
                } else {
                    isLast = remainder.writeSome(encoded);
                }
            }
            return next < piece.size();
        }
    }
}
