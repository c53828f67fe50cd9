package dev.ebb.sharding.moves;

import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.LineReader;
import org.jspecify.annotations.Nullable;

/**
 * What goes with a piece of a move's data. The pieces together are a stream of commands, cut anywhere.
 *
 * @param sequence counts from 0, since one piece may overtake another
 * @param closing only on the last piece
 */
record PieceHeader(long moveNumber, long sequence, @Nullable Closing closing) implements Line.Part {
    /**
     * @param keys how many the source has in the moving slots, expired or not
     * @param highestToken the source's, which the target's next fencing token has to exceed
     */
    record Closing(long keys, long highestToken) implements Line.Part {
        static Closing read(LineReader line) {
            return new Closing(line.number(), line.number());
        }

        @Override
        public void writeTo(Line line) {
            line.add(keys).add(highestToken);
        }
    }

    static PieceHeader read(LineReader line) {
        return new PieceHeader(line.number(), line.number(), line.optional(Closing::read));
    }

    @Override
    public void writeTo(Line line) {
        line.add(moveNumber).add(sequence).addOptional(closing);
    }
}
