package dev.ebb.rdb;

import java.io.IOException;

/** A {@link SaveGuard} has stopped a snapshot. Nothing is wrong with the disk. */
public final class WithheldException extends IOException {
    private static final long serialVersionUID = 1;

    public WithheldException(String reason) {
        super(reason);
    }
}
