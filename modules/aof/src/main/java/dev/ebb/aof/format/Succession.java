package dev.ebb.aof.format;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How one generation of the AOF gave way to the next. Usually the next base is a snapshot of the very data that the
 * old files lead to. After a full sync, or after the AOF was off or broken, it is not: the history then has a gap.
 *
 * <pre>
 * #SUCCESSION cut-ms=1798230812954 cut-bytes=4096 stop-ms=-1
 * </pre>
 *
 * @param cutMs when the next generation's base was cut
 * @param cutBytes the size of the old increment at that cut, or {@link #NONE} before a gap. The batches that it took
 *     later are also in the next increment.
 * @param stopMs when the old files stopped following the data, if that was in good order and before a gap, or else
 *     {@link #NONE}
 */
public record Succession(long cutMs, long cutBytes, long stopMs) {
    public static final long NONE = -1;

    private static final Pattern LINE =
            Pattern.compile("\n#SUCCESSION cut-ms=(\\d{1,18}) cut-bytes=(-1|\\d{1,18}) stop-ms=(-1|\\d{1,18})[ \n]");

    /**
     * Returns null unless the text has a whole line of this kind. Later versions may add fields at its end. The last
     * line counts: a manifest has an earlier one if an operator has gone back by copying a listing over it.
     */
    static @Nullable Succession findIn(String text) {
        return LINE.matcher(text)
                .results()
                .map(fields -> new Succession(
                        Long.parseLong(fields.group(1)),
                        Long.parseLong(fields.group(2)),
                        Long.parseLong(fields.group(3))))
                .reduce((earlier, later) -> later)
                .orElse(null);
    }

    /** A comment, to go at the end of a manifest. */
    String line() {
        return "\n#SUCCESSION cut-ms=" + cutMs + " cut-bytes=" + cutBytes + " stop-ms=" + stopMs + "\n";
    }
}
