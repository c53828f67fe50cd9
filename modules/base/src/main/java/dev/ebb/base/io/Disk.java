package dev.ebb.base.io;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** The files of one server. Paths are relative to its data folder. Any thread may call it. */
public interface Disk {
    /** The data folder itself. */
    Path ROOT = Path.of("");

    /** Opens a file at its end, and makes it if it is absent. */
    WritableFile append(Path file) throws IOException;

    /** An unbuffered stream, which sees what is appended later, and stays readable if the file is deleted or replaced. */
    InputStream read(Path file) throws IOException;

    boolean exists(Path path);

    long size(Path file) throws IOException;

    /** The paths of what the folder holds. */
    List<Path> list(Path folder) throws IOException;

    /** Replaces the target in one step. */
    void rename(Path source, Path target) throws IOException;

    /** Does nothing if the file is absent. */
    void delete(Path file) throws IOException;

    void createFolder(Path folder) throws IOException;

    /** Makes the folder's names durable: until then a power cut can undo a creation, a rename or a deletion. */
    void syncFolder(Path folder) throws IOException;

    /** The path as a person would need it in a message. */
    String describe(Path path);

    /**
     * Keeps other servers from a file, and from those named after it, until this one stops. It need not exist. A disk that
     * nobody shares has nothing to do.
     */
    default void claim(Path file) throws IOException {}

    /** Opens an empty file, in place of any other. */
    default WritableFile create(Path file) throws IOException {
        delete(file);
        return append(file);
    }

    /** Puts a synced temporary file in the target's place, for good. */
    default void publish(Path temporary, Path target) throws IOException {
        rename(temporary, target);
        syncFolder(Objects.requireNonNullElse(target.getParent(), ROOT));
    }
}
