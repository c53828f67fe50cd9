package dev.ebb.server.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A file lock, which the OS releases when its process ends for any reason, so that it is never stale.
 *
 * <p>The file stays empty, so the lock can be taken on a full disk. The length of the locked range is the holder's
 * process id: another process finds that length by probing, and can then name the holder.
 */
final class ProcessLock implements Closeable {
    /** Another server holds the lock. */
    static final class HeldException extends IOException {
        private static final long serialVersionUID = 1;

        HeldException(long pid) {
            super("another server, process " + pid);
        }
    }

    private final Path file;
    private final FileChannel folder;
    private @Nullable FileChannel channel;
    private boolean removesFile;

    private ProcessLock(Path file) throws IOException {
        this.file = file;
        folder = FileChannel.open(requireNonNull(file.getParent()));
    }

    static ProcessLock take(Path file) throws IOException {
        ProcessLock lock = new ProcessLock(file);
        try {
            lock.excludeThisProcess();
            lock.excludeOtherProcesses();
            return lock;
        } catch (IOException e) {
            lock.close();
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        FileChannel locked = channel;
        try (folder;
                locked) {
            if (removesFile) {
                Files.deleteIfExists(file);
            }
        }
    }

    /**
     * Keeps out other servers in this JVM. They must not even open the file, because closing any channel to a file
     * releases all of the process's locks on it. So each first locks one byte of the folder, at a position hashed from
     * the file's name, and the JVM refuses a lock that overlaps one of its own.
     */
    private void excludeThisProcess() throws IOException {
        byte[] name = String.valueOf(file.getFileName()).getBytes(UTF_8);
        try {
            folder.tryLock(UUID.nameUUIDFromBytes(name).getMostSignificantBits() >>> 2, 1, true);
        } catch (OverlappingFileLockException e) {
            throw new HeldException(ProcessHandle.current().pid());
        }
    }

    private void excludeOtherProcesses() throws IOException {
        while (true) {
            boolean created = file.toFile().createNewFile();
            try {
                Object identity = identity();
                FileChannel opened = FileChannel.open(file, StandardOpenOption.WRITE);
                channel = opened;
                if (opened.tryLock(0, ProcessHandle.current().pid(), false) == null) {
                    throw new HeldException(lockedBytes(opened));
                }
                if (Objects.equals(identity, identity())) {
                    removesFile = created;
                    return;
                }
            } catch (NoSuchFileException e) {
                if (Files.isSymbolicLink(file)) {
                    throw e;
                }
            }
            // The previous holder removed the file while it was being opened here, so try again with a new one.
            if (channel != null) {
                channel.close();
            }
        }
    }

    private @Nullable Object identity() throws IOException {
        return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
    }

    private static long lockedBytes(FileChannel channel) throws IOException {
        long count = 0;
        for (long step = 1L << Integer.SIZE; step > 0; step /= 2) {
            try (FileLock probe = channel.tryLock(count + step - 1, 1, false)) {
                count += probe == null ? step : 0;
            }
        }
        return count;
    }
}
