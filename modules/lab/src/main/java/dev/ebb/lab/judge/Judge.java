package dev.ebb.lab.judge;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Collects a history from lines of JSON, in any order and from any thread, and then judges it. Lines are numbered from
 * 1 in the order that they are added, blank and bad ones too, so the numbers match a file of the same lines.
 */
public final class Judge {
    public static final int LONGEST_LINE = 1 << 20;

    private static final char BYTE_ORDER_MARK = 0xFEFF;
    private static final char REPLACEMENT = 0xFFFD;

    private final List<Operation> operations = new ArrayList<>();
    private final Map<String, String> names = new HashMap<>();
    private int lines;

    /** Adds one line. After a bad one, the judge can still take more. */
    public synchronized void add(String line) throws BadLineException {
        lines++;
        if (line.length() > LONGEST_LINE) {
            throw tooLong(lines);
        }
        String text = !line.isEmpty() && line.charAt(0) == BYTE_ORDER_MARK ? line.substring(1) : line;
        if (!text.isBlank()) {
            operations.add(LineParser.parse(lines, text, name -> names.computeIfAbsent(name, first -> first)));
        }
    }

    /** Adds every line of a stream of UTF-8, and stops at the first bad one. */
    public void addAll(InputStream stream) throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream();
        byte[] chunk = new byte[1 << 16];
        for (int length = stream.read(chunk); length >= 0; length = stream.read(chunk)) {
            int from = 0;
            for (int i = 0; i < length; i++) {
                if (chunk[i] == '\n') {
                    line.write(chunk, from, i - from);
                    addBytes(line);
                    from = i + 1;
                }
            }
            line.write(chunk, from, length - from);
            if (line.size() > LONGEST_LINE) {
                addBytes(line);
            }
        }
        if (line.size() > 0) {
            addBytes(line);
        }
    }

    /** Judges all that has been added so far. */
    public synchronized Judgement judge() {
        return Judgement.of(DeadlineRounding.applyTo(operations));
    }

    private synchronized void addBytes(ByteArrayOutputStream line) throws BadLineException {
        if (line.size() > LONGEST_LINE) {
            throw tooLong(++lines);
        }
        String text = line.toString(UTF_8);
        // Decoding replaces bad bytes, which could make two different values equal.
        if (text.indexOf(REPLACEMENT) >= 0 && !Arrays.equals(text.getBytes(UTF_8), line.toByteArray())) {
            throw new BadLineException(++lines, "not valid UTF-8");
        }
        line.reset();
        add(text);
    }

    private static BadLineException tooLong(int line) {
        return new BadLineException(line, "too long: the limit is 1 MiB");
    }
}
