package dev.ebb.rdb.format;

import java.io.IOException;

/** Bytes that are not a sound RDB file or DUMP payload. */
public final class RdbFormatException extends IOException {
    private static final long serialVersionUID = 1;

    public RdbFormatException(String problem) {
        super(problem);
    }
}
