package dev.ebb.consensus.storage;

import java.io.IOException;
import java.nio.file.Path;

/** A file could be read, and neither Ratis nor a crash would have left it so. */
final class DamageException extends IOException {
    private static final long serialVersionUID = 1;

    DamageException(Path file, String problem) {
        super(file + " " + problem);
    }
}
