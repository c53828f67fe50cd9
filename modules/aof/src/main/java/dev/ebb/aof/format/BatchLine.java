package dev.ebb.aof.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.rdb.SavedPosition;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The line before each batch of commands, which Redis skips as a comment.
 *
 * <pre>
 * #EBB length=50 crc=2083819547 time=1798230812954 id=9f..3c after=0 offset=50 db=0 check=3938838063\r\n
 * |--------------------------------- covered by check ----------------------------|
 * </pre>
 *
 * Sums are CRC-32C. With a sum of its own, a changed length can't pass for a batch that was cut short. Readers ignore
 * fields that they don't know, so others can go in before {@code check}.
 *
 * @param length of the commands that follow, in bytes: 0 if only the position has moved
 * @param crc of those commands
 * @param timeMs when they were written
 * @param position where the data stands after them, or null if the server keeps no replication stream
 * @param previousOffset that of the line before, which shows a batch that was taken out
 */
public record BatchLine(
        long length, long crc, long timeMs, @Nullable SavedPosition position, long previousOffset) {
    /** No line that {@link #writeTo} makes is longer. */
    public static final int MAX_BYTES = 256;

    private static final String MARK = "#EBB";
    private static final String LENGTH = " length=";
    private static final String CRC = " crc=";
    private static final String ID = " id=";
    private static final String AFTER = " after=";
    private static final String OFFSET = " offset=";
    private static final String DATABASE = " db=";
    private static final String TIME = " time=";
    private static final String CHECK = " check=";

    /**
     * Reads a whole line that starts with {@code #}.
     *
     * @return null for any other comment
     * @throws IllegalArgumentException if it is damaged
     */
    public static @Nullable BatchLine parse(byte[] bytes, int from, int count) {
        String line = new String(bytes, from, count, ISO_8859_1);
        int checkAt = line.lastIndexOf(CHECK);
        if (checkAt < 0 && !line.startsWith(MARK)) {
            return null;
        }
        if (checkAt < 0 || !line.substring(checkAt + CHECK.length()).equals(crcOf(bytes, from, checkAt) + "\r\n")) {
            throw new IllegalArgumentException("a batch's line does not match its own checksum");
        }
        SavedPosition position = line.contains(ID)
                ? new SavedPosition(text(line, ID), field(line, OFFSET), (int) field(line, DATABASE))
                : null;
        return new BatchLine(
                field(line, LENGTH),
                field(line, CRC),
                field(line, TIME),
                position,
                position == null ? 0 : field(line, AFTER));
    }

    public static long crcOf(byte[] bytes, int from, int count) {
        CRC32C sum = new CRC32C();
        sum.update(bytes, from, count);
        return sum.getValue();
    }

    void writeTo(ByteSink line) {
        line.clear();
        line.append(MARK);
        appendField(line, LENGTH, length);
        appendField(line, CRC, crc);
        appendField(line, TIME, timeMs);
        if (position != null) {
            line.append(ID);
            line.append(position.id());
            appendField(line, AFTER, previousOffset);
            appendField(line, OFFSET, position.offset());
            appendField(line, DATABASE, position.database());
        }
        appendField(line, CHECK, crcOf(line.array(), 0, line.size()));
        line.append("\r\n");
    }

    private static void appendField(ByteSink line, String label, long value) {
        line.append(label);
        line.appendDecimal(value);
    }

    private static long field(String line, String label) {
        return Long.parseLong(text(line, label));
    }

    private static String text(String line, String label) {
        int at = line.indexOf(label);
        if (at < 0) {
            throw new IllegalArgumentException("a batch's line lacks" + label);
        }
        int start = at + label.length();
        return line.substring(start, Math.max(start, line.indexOf(' ', start)));
    }
}
