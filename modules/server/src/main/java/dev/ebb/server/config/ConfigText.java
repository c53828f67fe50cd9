package dev.ebb.server.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The lines of one configuration file. Each char holds one byte, so that a comment in any encoding comes through a
 * rewrite untouched.
 *
 * @param source the file's name, for messages
 */
record ConfigText(String source, List<String> lines, String lineEnd) {
    private static final int MAX_BYTES = 16 << 20;
    private static final String BYTE_ORDER_MARK = new String("\uFEFF".getBytes(UTF_8), ISO_8859_1);

    static ConfigText read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return read(file.toString(), in);
        }
    }

    static ConfigText read(String source, InputStream in) throws IOException {
        String text = new String(in.readNBytes(MAX_BYTES + 1), ISO_8859_1);
        if (text.length() > MAX_BYTES) {
            throw new IOException("it is larger than 16 MiB");
        }
        if (text.indexOf(0) >= 0) {
            throw new IOException("it is not UTF-8 text");
        }
        String body = text.startsWith(BYTE_ORDER_MARK) ? text.substring(BYTE_ORDER_MARK.length()) : text;
        return new ConfigText(source, body.lines().toList(), text.contains("\r\n") ? "\r\n" : "\n");
    }

    /** What the line at an index sets, or null for a comment or a blank line. */
    @Nullable
    Setting settingAt(int index) throws ConfigException {
        String line = lines.get(index).strip();
        if (line.isEmpty() || line.startsWith("#")) {
            return null;
        }
        String origin = source + ", line " + (index + 1);
        List<String> words = new ArrayList<>();
        try {
            for (Slice word : Words.split(Slice.of(line.getBytes(ISO_8859_1)))) {
                words.add(Values.decode(word));
            }
        } catch (IllegalArgumentException e) {
            throw new ConfigException(origin, "'" + firstWord(line) + "': " + e.getMessage());
        }
        return new Setting(origin, words.get(0), words.subList(1, words.size()));
    }

    byte[] toBytes() {
        return lines.stream()
                .map(line -> line + lineEnd)
                .collect(Collectors.joining())
                .getBytes(ISO_8859_1);
    }

    private static String firstWord(String line) {
        return Words.quoteIfNeeded(
                Slice.of(line.replaceFirst("(?s)[\\s=].*", "").getBytes(ISO_8859_1)));
    }
}
