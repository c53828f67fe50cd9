package dev.ebb.base.bytes;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** The quoting that inline commands, configuration files and the prompt share. */
public final class Words {
    private static final String ESCAPED = "\n\r\t\b\u0007\"\\";
    private static final String ESCAPES = "nrtba\"\\";

    private Words() {}

    /** @throws IllegalArgumentException if a quote is left open, or is not followed by a space */
    public static List<Slice> split(Slice line) {
        List<Slice> words = new ArrayList<>();
        int at = 0;
        while (at < line.length()) {
            if (isSpace(line.byteAt(at))) {
                at++;
            } else {
                ByteSink word = new ByteSink();
                at = readWord(line, at, word);
                words.add(word.view());
            }
        }
        return words;
    }

    public static List<String> split(String line) {
        return split(Slice.of(line)).stream().map(Slice::toString).toList();
    }

    /** The bytes in double quotes, on one line of printable ASCII. */
    public static String quote(Slice word) {
        return '"' + escape(word) + '"';
    }

    /** What {@link #quote} puts between the quotes. */
    public static String escape(Slice word) {
        StringBuilder quoted = new StringBuilder();
        for (int i = 0; i < word.length(); i++) {
            int next = word.unsignedAt(i);
            int escape = ESCAPED.indexOf(next);
            if (escape >= 0) {
                quoted.append('\\').append(ESCAPES.charAt(escape));
            } else if (next < ' ' || next > '~') {
                quoted.append("\\x").append(HexFormat.of().toHexDigits((byte) next));
            } else {
                quoted.append((char) next);
            }
        }
        return quoted.toString();
    }

    public static String quoteIfNeeded(Slice word) {
        for (int i = 0; i < word.length(); i++) {
            int next = word.unsignedAt(i);
            if (next <= ' ' || next > '~' || next == '"' || next == '\'' || next == '\\') {
                return quote(word);
            }
        }
        return word.isEmpty() ? quote(word) : word.toString();
    }

    private static int readWord(Slice line, int from, ByteSink word) {
        int at = from;
        while (at < line.length() && !isSpace(line.byteAt(at))) {
            byte next = line.byteAt(at++);
            if (next == '"' || next == '\'') {
                return readQuoted(line, at, next, word);
            }
            word.append(next);
        }
        return at;
    }

    private static int readQuoted(Slice line, int from, byte quote, ByteSink word) {
        int at = from;
        while (at < line.length() && line.byteAt(at) != quote) {
            byte next = line.byteAt(at++);
            if (next == '\\' && at < line.length() && (quote == '"' || line.byteAt(at) == quote)) {
                at = readEscape(line, at, word);
            } else {
                word.append(next);
            }
        }
        if (at == line.length() || (at + 1 < line.length() && !isSpace(line.byteAt(at + 1)))) {
            throw new IllegalArgumentException("unbalanced quotes");
        }
        return at + 1;
    }

    private static int readEscape(Slice line, int at, ByteSink word) {
        int letter = line.unsignedAt(at);
        if (letter == 'x'
                && at + 2 < line.length()
                && HexFormat.isHexDigit(line.unsignedAt(at + 1))
                && HexFormat.isHexDigit(line.unsignedAt(at + 2))) {
            word.append(HexFormat.fromHexDigits(line.part(at + 1, 2).toString()));
            return at + 3;
        }
        int escape = ESCAPES.indexOf(letter);
        word.append(escape < 0 ? letter : ESCAPED.charAt(escape));
        return at + 1;
    }

    private static boolean isSpace(byte letter) {
        return letter == ' ' || (letter >= '\t' && letter <= '\r');
    }
}
