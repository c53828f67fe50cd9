package dev.ebb.aof.recovery;

import dev.ebb.aof.format.Amendment;
import dev.ebb.aof.format.BatchLine;
import dev.ebb.base.io.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Counts the commands that a cut at a fault gives up, and notes when they were written. It checks only their syntax.
 * At bytes that make no sense it searches for the next command or time, and from then on its count is a lower bound.
 */
public final class LostCommands {
    private static final int READ_BYTES = 128 * 1024;
    private static final long NO_BATCH = -1;

    /** These change no data. An ECHO carries a lock's token, and belongs to the SET before it. */
    private static final Set<String> FRAMING = Set.of("select", "multi", "exec", "echo", "ping");

    private long count;
    private boolean isExact = true;
    private @Nullable Instant time;
    private @Nullable Instant firstTime;
    private @Nullable Instant lastTime;

    /** Where the batch that is being read should end. */
    private long batchEnd = NO_BATCH;

    private LostCommands() {}

    /**
     * @param files all of the AOF's, in order
     * @param timeBefore that of the last command before the fault, or null. It stands in until the log gives a later one.
     */
    public static LostCommands after(
            BrokenAofException fault, Disk disk, List<Path> files, @Nullable Instant timeBefore) throws IOException {
        LostCommands lost = new LostCommands();
        lost.time = timeBefore;
        for (Path file : files.subList(files.indexOf(fault.file()), files.size())) {
            long start = file.equals(fault.file()) ? fault.wholeBytes() : 0;
            try (FileCursor cursor = new FileCursor(disk, file, start, disk.size(file), READ_BYTES)) {
                lost.scan(cursor);
            }
        }
        return lost;
    }

    /** Without SELECT, MULTI and EXEC. */
    public long count() {
        return count;
    }

    /** Whether every byte could be parsed. If not, there may have been more commands, and later ones. */
    public boolean isExact() {
        return isExact;
    }

    /** When the first was written, or else the latest time before it. It is null if the log has no times. */
    public @Nullable Instant firstTime() {
        return firstTime;
    }

    public @Nullable Instant lastTime() {
        return lastTime;
    }

    private void scan(FileCursor cursor) throws IOException {
        LogSyntax syntax = new LogSyntax(cursor);
        while (cursor.remaining() > 0) {
            long start = cursor.position();
            boolean isUnderstood = switch (syntax.skipItem()) {
                case COMMAND -> takeCommand(syntax.commandName());
                case COMMENT -> takeComment(syntax, start, cursor.position());
                case INCOMPLETE, MALFORMED -> false;
            };
            if (!isUnderstood) {
                isExact = false;
                cursor.moveTo(start + 1);
                while (cursor.remaining() > 0 && cursor.peek() != '*' && cursor.peek() != '#') {
                    cursor.read();
                }
            }
        }
        endBatchAt(cursor.position());
    }

    private boolean takeCommand(String name) {
        if (!FRAMING.contains(name)) {
            count++;
            noteTime();
        }
        return true;
    }

    /** Damage can look like a comment, and so hide the start of a command. So only a server's comments count. */
    private boolean takeComment(LogSyntax syntax, long start, long end) {
        BatchLine line;
        try {
            line = BatchLine.parse(syntax.comment().array(), 0, syntax.comment().size());
        } catch (IllegalArgumentException e) {
            return false;
        }
        if (line != null) {
            endBatchAt(start);
            batchEnd = end + line.length();
            time = Instant.ofEpochMilli(line.timeMs());
            if (line.length() > 0) {
                noteTime();
            }
            return true;
        }
        Instant stamp = ReplayProgress.stampIn(syntax.commentText());
        time = stamp == null ? time : stamp;
        return stamp != null || Amendment.parse(syntax.commentText()) != null;
    }

    private void endBatchAt(long position) {
        isExact &= batchEnd == NO_BATCH || batchEnd == position;
        batchEnd = NO_BATCH;
    }

    private void noteTime() {
        firstTime = firstTime == null ? time : firstTime;
        lastTime = time;
    }
}
