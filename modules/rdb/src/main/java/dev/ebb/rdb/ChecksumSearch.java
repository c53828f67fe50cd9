package dev.ebb.rdb;

import dev.ebb.base.time.Budget;
import dev.ebb.rdb.format.Crc64;
import dev.ebb.rdb.format.RdbFormatException;
import dev.ebb.rdb.format.RdbInput;
import java.io.IOException;

/**
 * Verifies the rest of a file that cannot be decoded any further. One flipped bit can turn a string into a module's
 * value, so only the checksum tells a file that is unsupported from one that is damaged.
 *
 * <p>Commands may follow the snapshot in an AOF, so its end has to be searched for. It is an END byte that is followed
 * by the checksum of everything up to there.
 */
final class ChecksumSearch {
    private static final int BYTES_PER_CLOCK_READING = 64 * 1024;

    private final RdbInput input;
    private final byte[] oneByte = new byte[1];

    /** The last eight bytes read, as a stored checksum. They are not in {@link #computed} yet. */
    private long window;

    private int windowBytes;
    private long computed;

    ChecksumSearch(RdbInput input) {
        this.input = input;
        computed = input.checksum();
    }

    /**
     * Searches until the budget is spent, and returns whether the file has proved to be sound.
     *
     * @throws RdbFormatException if it is damaged
     */
    boolean advance(Budget budget) throws IOException {
        do {
            for (int i = 0; i < BYTES_PER_CLOCK_READING; i++) {
                boolean followsEnd = (oneByte[0] & 0xff) == Opcode.END;
                // Redis stores zero under `rdbchecksum no`, which counts only at the very end of the file.
                if (followsEnd && (window == computed || (window == 0 && input.isAtEnd()))) {
                    return true;
                }
                if (input.isAtEnd()) {
                    throw new RdbFormatException("the checksum is wrong, so the file is damaged");
                }
                slide(input.unsignedByte());
            }
        } while (!budget.isSpent());
        return false;
    }

    private void slide(long next) {
        if (windowBytes < Long.BYTES) {
            windowBytes++;
        } else {
            oneByte[0] = (byte) window;
            computed = Crc64.update(computed, oneByte, 0, 1);
        }
        window = (window >>> Byte.SIZE) | (next << (Long.SIZE - Byte.SIZE));
    }
}
