package dev.ebb.tools.recovery;

import dev.ebb.rdb.format.Crc64;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.function.LongConsumer;

/** The checksum at the end of an RDB file, which can be worked out without understanding the file. */
public final class RdbChecksum {
    private static final int READ_BYTES = 128 * 1024;

    private RdbChecksum() {}

    /** What the file's last eight bytes say. Redis writes 0 there under {@code rdbchecksum no}. */
    public static long storedIn(RandomAccessFile file) throws IOException {
        file.seek(file.length() - Long.BYTES);
        return Long.reverseBytes(file.readLong());
    }

    /** Sums the file's first bytes, and leaves its position after them. */
    public static long of(RandomAccessFile file, long count, LongConsumer progress) throws IOException {
        byte[] bytes = new byte[READ_BYTES];
        long checksum = 0;
        file.seek(0);
        for (long done = 0; done < count; done += bytes.length) {
            int piece = (int) Math.min(bytes.length, count - done);
            file.readFully(bytes, 0, piece);
            checksum = Crc64.update(checksum, bytes, 0, piece);
            progress.accept(done);
        }
        return checksum;
    }
}
