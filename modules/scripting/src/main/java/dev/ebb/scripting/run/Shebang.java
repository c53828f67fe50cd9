package dev.ebb.scripting.run;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.commands.Errors;
import java.util.List;

/**
 * A first line such as {@code #!lua flags=no-writes}.
 *
 * @param body starts with the line break, so that lines keep their numbers
 */
public record Shebang(String engine, List<String> options, Slice body) {
    public static boolean starts(Slice source) {
        return source.length() >= 2 && source.byteAt(0) == '#' && source.byteAt(1) == '!';
    }

    /** @param error for a line that has no end, or unbalanced quotes */
    public static Shebang of(Slice source, String error) {
        int end = 0;
        while (end < source.length() && source.byteAt(end) != '\n') {
            end++;
        }
        if (end == source.length()) {
            throw Errors.of(error);
        }
        try {
            List<String> words = Words.split(source.part(0, end).toString());
            return new Shebang(
                    words.get(0).substring(2), words.subList(1, words.size()), source.part(end, source.length() - end));
        } catch (IllegalArgumentException e) {
            throw Errors.of(error);
        }
    }
}
