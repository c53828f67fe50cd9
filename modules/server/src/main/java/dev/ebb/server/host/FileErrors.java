package dev.ebb.server.host;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Map;

/** Adds the cause to the commonest file errors, for which the JDK's message is only a path. */
public final class FileErrors {
    private static final Map<Class<?>, String> REASONS = Map.of(
            NoSuchFileException.class, "No such file or directory",
            AccessDeniedException.class, "Permission denied",
            NotDirectoryException.class, "Not a directory",
            FileAlreadyExistsException.class, "File exists",
            DirectoryNotEmptyException.class, "Directory not empty");

    private FileErrors() {}

    public static String reason(IOException failure) {
        String reason = failure instanceof FileSystemException known ? known.getReason() : failure.getMessage();
        return reason != null ? reason : REASONS.getOrDefault(failure.getClass(), failure.toString());
    }

    public static IOException explain(String attempt, IOException failure) {
        return new IOException(attempt + ": " + reason(failure), failure);
    }
}
