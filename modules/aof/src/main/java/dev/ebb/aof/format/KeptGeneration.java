package dev.ebb.aof.format;

import java.nio.file.Path;
import java.util.List;

/**
 * Files that a rewrite has replaced, and that {@code aof-keep-history} has kept.
 *
 * @param successor the number of the generation that replaced them
 * @param listing the file that lists them, which is their old manifest with the succession added
 * @param files in the order that they load
 */
public record KeptGeneration(long successor, Path listing, List<Path> files, Succession succession) {
    /** The increment that was being written when it was replaced. */
    public Path lastFile() {
        return files.get(files.size() - 1);
    }
}
