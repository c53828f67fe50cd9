package dev.ebb.tools.recovery;

import dev.ebb.base.io.Disk;
import dev.ebb.client.ShutdownHook;
import dev.ebb.server.host.FileErrors;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Files that are written to a new folder under temporary names, and get their real names together once all are whole.
 * Closing it before then removes them, and so does the end of the process by Ctrl-C or SIGTERM. Only a kill or a power
 * cut can leave them, and no server or tool takes their names for data.
 */
public final class StagedFiles implements Closeable {
    private final List<Path> unfinished = new ArrayList<>();
    private final ShutdownHook hook;
    private final NewFolder folder;
    private final boolean isFolderNew;
    private boolean isOver;

    /** @throws IOException unless the folder is new or empty */
    public StagedFiles(Path target) throws IOException {
        folder = new NewFolder(target);
        isFolderNew = !Files.exists(folder.path());
        hook = ShutdownHook.add(this::discard);
    }

    /** Makes an empty file, and the folder if need be. */
    public synchronized Path add() throws IOException {
        requireOpen();
        folder.create();
        Path file = folder.path().resolve("temp-" + unfinished.size() + ".part");
        try {
            // If another process has chosen the same folder, one of the two fails here.
            unfinished.add(Files.createFile(file));
        } catch (IOException e) {
            throw FileErrors.explain("can't create " + file, e);
        }
        return file;
    }

    /** @param names the real path of each temporary file, which must have been synced */
    public synchronized void publish(Map<Path, Path> names) throws IOException {
        requireOpen();
        for (Map.Entry<Path, Path> name : names.entrySet()) {
            try {
                unfinished.add(Files.move(name.getKey(), name.getValue()));
            } catch (IOException e) {
                throw FileErrors.explain("can't create " + name.getValue(), e);
            }
        }
        folder.disk().syncFolder(Disk.ROOT);
        isOver = true;
    }

    @Override
    public void close() {
        discard();
        hook.remove();
    }

    private void requireOpen() throws IOException {
        if (isOver) {
            throw new InterruptedIOException("it was interrupted");
        }
    }

    private synchronized void discard() {
        if (!isOver) {
            isOver = true;
            // Whatever cannot be removed stays: the failure that led here is the one to report.
            unfinished.forEach(file -> file.toFile().delete());
            if (isFolderNew) {
                folder.path().toFile().delete();
            }
        }
    }
}
