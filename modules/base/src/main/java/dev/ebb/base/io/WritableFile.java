package dev.ebb.base.io;

import java.io.Closeable;
import java.io.IOException;

/** A file that grows at its end. One thread may sync it while another writes. */
public interface WritableFile extends Closeable {
    /** Hands all the bytes to the OS. After a failure, any first part of them may be in the file. */
    void write(byte[] bytes, int from, int length) throws IOException;

    /** Makes durable what was written before the call. */
    void sync() throws IOException;

    void truncate(long size) throws IOException;
}
