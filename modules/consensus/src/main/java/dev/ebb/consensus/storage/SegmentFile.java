package dev.ebb.consensus.storage;

import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A file of the log, and what its name says that it holds.
 *
 * @param lastIndex {@link #OPEN} while entries are still added to it
 */
record SegmentFile(Path path, long firstIndex, long lastIndex) {
    static final long OPEN = Long.MAX_VALUE;

    private static final Pattern CLOSED_NAME = Pattern.compile("log_(\\d{1,18})-(\\d{1,18})");
    private static final Pattern OPEN_NAME = Pattern.compile("log_inprogress_(\\d{1,18})");

    static Optional<SegmentFile> named(Path file) {
        Matcher closed = CLOSED_NAME.matcher(FileTrees.nameOf(file));
        if (closed.matches()) {
            return Optional.of(new SegmentFile(file, Long.parseLong(closed.group(1)), Long.parseLong(closed.group(2))));
        }
        Matcher open = OPEN_NAME.matcher(FileTrees.nameOf(file));
        return open.matches()
                ? Optional.of(new SegmentFile(file, Long.parseLong(open.group(1)), OPEN))
                : Optional.empty();
    }

    boolean isOpen() {
        return lastIndex == OPEN;
    }

    /** The name that it would have if it were closed after this entry. */
    Path closedAt(long index) {
        return path.resolveSibling("log_" + firstIndex + "-" + index);
    }
}
