package dev.ebb.server.host;

import static java.util.Objects.requireNonNull;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;

/** Changes to files that outlast a power cut. */
public final class DurableFiles {
    private DurableFiles() {}

    /** Replaces a file's content in one step. It keeps its mode, and a symbolic link to it stays one. */
    public static void replace(Path file, byte[] content) throws IOException {
        boolean exists = Files.exists(file);
        Path target = exists ? file.toRealPath() : file.toAbsolutePath();
        Path folder = requireNonNull(target.getParent());
        Path temporary = Files.createTempFile(folder, ".ebb-", ".tmp");
        try {
            try (FileOutputStream out = new FileOutputStream(temporary.toFile())) {
                out.write(content);
                PosixFileAttributeView mode = Files.getFileAttributeView(temporary, PosixFileAttributeView.class);
                if (exists && mode != null) {
                    mode.setPermissions(Files.getPosixFilePermissions(target));
                }
                out.getChannel().force(true);
            }
            Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(temporary);
        }
        syncFolder(folder);
    }

    /** Of the channels that can open a folder, this is the one that ignores interrupts. */
    static void syncFolder(Path folder) throws IOException {
        try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(folder)) {
            channel.force(true);
        }
    }
}
