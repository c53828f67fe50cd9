package dev.ebb.consensus.storage;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.apache.ratis.util.FileUtils;

/** Operations on files and folders that the JDK lacks. */
public final class FileTrees {
    private FileTrees() {}

    /** Makes a file's content, or a folder's names, durable. Of the JDK's channels, only this one ignores interrupts. */
    public static void sync(Path path) throws IOException {
        try (AsynchronousFileChannel channel = AsynchronousFileChannel.open(path)) {
            channel.force(true);
        }
    }

    /** Renames in one step, and durably. */
    public static void move(Path source, Path target) throws IOException {
        Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
        sync(requireNonNull(target.getParent()));
        sync(requireNonNull(source.getParent()));
    }

    /** Sorted by name. A folder that is absent holds nothing. */
    static List<Path> list(Path folder) throws IOException {
        if (Files.notExists(folder)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.sorted().toList();
        }
    }

    /** Deletes a file, or a folder with all that it holds, if it is there. */
    static void delete(Path path) throws IOException {
        FileUtils.deleteFully(path);
    }

    static String nameOf(Path path) {
        return String.valueOf(path.getFileName());
    }
}
