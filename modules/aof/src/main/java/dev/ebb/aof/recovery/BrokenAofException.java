package dev.ebb.aof.recovery;

import dev.ebb.base.bytes.ShellWords;
import dev.ebb.base.io.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The commands of an AOF can't be loaded beyond some byte. What comes before that is sound. */
public final class BrokenAofException extends IOException {
    private static final long serialVersionUID = 1;
    private static final Path SUGGESTED_COPY = Path.of("repaired");

    private final String problem;
    private final transient Path file;
    private final long wholeBytes;
    private final boolean tornTail;

    private BrokenAofException(String problem, String advice, Path file, long wholeBytes, boolean tornTail) {
        super(problem + ". " + advice);
        this.problem = problem;
        this.file = file;
        this.wholeBytes = wholeBytes;
        this.tornTail = tornTail;
    }

    static BrokenAofException damage(String problem, Disk disk, Path file, long wholeBytes) {
        String command =
                ShellWords.join(List.of("ebb", "repair", disk.describe(file), "--to", disk.describe(SUGGESTED_COPY)));
        String advice = "Nothing was changed. For a copy that gives up all from there on, run: " + command;
        return new BrokenAofException(problem, advice, file, wholeBytes, false);
    }

    static BrokenAofException tornTail(String problem, Path file, long wholeBytes) {
        String advice = "A server cuts it there as it starts, under `aof-load-truncated yes`";
        return new BrokenAofException(problem, advice, file, wholeBytes, true);
    }

    /** The message without its advice. */
    public String problem() {
        return problem;
    }

    public Path file() {
        return file;
    }

    /** Where to cut the file: after its last sound batch, transaction or command. */
    public long wholeBytes() {
        return wholeBytes;
    }

    /** Whether a crash explains it. Otherwise it is damage. */
    public boolean isTornTail() {
        return tornTail;
    }
}
