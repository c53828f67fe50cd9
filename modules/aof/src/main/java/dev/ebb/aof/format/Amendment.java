package dev.ebb.aof.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ebb.base.bytes.Slice;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A new value for a field of the base's header, which spares a rewrite. It stands inside a batch, as a comment.
 *
 * <pre>
 * #SET ebb-origin 9f..3c\r\n
 * </pre>
 */
public record Amendment(String field, String value) {
    private static final Pattern LINE = Pattern.compile("#SET (\\S+) (\\S+)\r\n");

    /** Null for any other comment. */
    public static @Nullable Amendment parse(String comment) {
        Matcher words = LINE.matcher(comment);
        return words.matches() ? new Amendment(words.group(1), words.group(2)) : null;
    }

    public void writeTo(AofBatch batch) {
        byte[] line = ("#SET " + field + " " + value + "\r\n").getBytes(US_ASCII);
        batch.accept(Slice.of(line));
    }
}
