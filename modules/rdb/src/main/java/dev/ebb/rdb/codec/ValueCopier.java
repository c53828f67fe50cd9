package dev.ebb.rdb.codec;

import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.rdb.format.RdbInput;
import dev.ebb.rdb.format.RdbOutput;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** Copies a value of any type by decoding it as it is encoded, so that a large one is never on the heap whole. */
public final class ValueCopier {
    private final ValueCodecs codecs = new ValueCodecs(Dialect.REDIS);

    public void copy(Value value, Destination destination) {
        if (value instanceof StringValue string) {
            destination.put(StringValue.TYPE, string.bytes());
            return;
        }
        try {
            codecs.read(codecs.form(value), encode(value), destination);
        } catch (IOException e) {
            throw new UncheckedIOException("a codec cannot read what it wrote", e);
        }
    }

    private RdbInput encode(Value value) {
        RdbOutput output = new RdbOutput();
        if (value.isBig()) {
            return new RdbInput(new Pieces(output, codecs.begin(value, output)));
        }
        codecs.writeWhole(value, output);
        return new RdbInput(output.view());
    }

    /** Encodes the next piece whenever the last has been read. */
    private static final class Pieces extends InputStream {
        private final RdbOutput piece;
        private final ValueCodec.Remainder remainder;
        private int next;
        private boolean isLast;

        Pieces(RdbOutput first, ValueCodec.Remainder remainder) {
            piece = first;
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
            while (next == piece.size() && !isLast) {
                piece.reset();
                next = 0;
                isLast = remainder.writeSome(piece);
            }
            return next < piece.size();
        }
    }
}
