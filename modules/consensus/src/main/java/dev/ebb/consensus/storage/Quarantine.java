package dev.ebb.consensus.storage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The folders that have been set aside as damaged: {@code consensus.damaged-1} and so on, beside {@code consensus}. They
 * may hold the last copy of the group's data, so only an operator takes them all away.
 */
public final class Quarantine {
    static final int MAX_FOLDERS = 3;

    private static final Pattern NAME = Pattern.compile("consensus\\.damaged-(\\d{1,9})");

    private final Path dir;

    /** @param dir the server's data folder */
    public Quarantine(Path dir) {
        this.dir = dir;
    }

    /** The oldest first. */
    public List<Path> folders() throws IOException {
        return FileTrees.list(dir).stream()
                .filter(path -> numberOf(path) > 0)
                .sorted(Comparator.comparingInt(Quarantine::numberOf))
                .toList();
    }

    /** Moves a folder here, in one durable step, and returns its new path. */
    Path admit(RaftFolder damaged) throws IOException {
        int newest = folders().stream().mapToInt(Quarantine::numberOf).max().orElse(0);
        Path target = dir.resolve("consensus.damaged-" + (newest + 1));
        FileTrees.move(damaged.root(), target);
        return target;
    }

    /**
     * The folders to delete, so that {@link #MAX_FOLDERS} remain. The newest is kept, and so are those from which a
     * restore would recover the most.
     */
    List<Path> surplus() throws IOException {
        List<Path> all = folders();
        if (all.size() <= MAX_FOLDERS) {
            return List.of();
        }
        Map<Path, Long> reach = new LinkedHashMap<>();
        for (Path folder : all.subList(0, all.size() - 1)) {
            reach.put(folder, new Audit(new RaftFolder(folder)).restorableIndex());
        }
        return reach.entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .limit(all.size() - MAX_FOLDERS)
                .map(Map.Entry::getKey)
                .toList();
    }

    private static int numberOf(Path path) {
        Matcher name = NAME.matcher(FileTrees.nameOf(path));
        return name.matches() ? Integer.parseInt(name.group(1)) : 0;
    }
}
