package dev.ebb.aof.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.io.Disk;
import dev.ebb.base.settings.Syntaxes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names of the files that make up an AOF, in Redis's format.
 *
 * <pre>
 * file appendonly.aof.2.base.rdb seq 2 type b
 * file appendonly.aof.2.incr.aof seq 2 type i
 * </pre>
 */
public record Manifest(@Nullable String base, List<String> increments) {
    static final int MAX_BYTES = 1 << 20;

    public static Manifest read(Disk disk, Path file) throws IOException {
        try (InputStream text = disk.read(file)) {
            if (disk.size(file) > MAX_BYTES) {
                throw new IllegalArgumentException("it is over " + MAX_BYTES + " bytes long");
            }
            Manifest manifest = parse(new String(text.readAllBytes(), UTF_8));
            manifest.requireNoLostIncrement(disk, file);
            return manifest;
        } catch (IllegalArgumentException e) {
            throw new IOException(disk.describe(file) + " is not a manifest: " + e.getMessage(), e);
        }
    }

    /** @throws IllegalArgumentException with the line and what is wrong with it */
    static Manifest parse(String text) {
        String base = null;
        List<String> increments = new ArrayList<>();
        Set<String> listed = new HashSet<>();
        // An editor may have put a byte order mark in front.
        List<String> lines = text.replaceFirst("^\uFEFF", "").lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            if (lines.get(i).isBlank() || lines.get(i).startsWith("#")) {
                continue;
            }
            try {
                Map<String, String> fields = fieldsOf(lines.get(i));
                String name = Syntaxes.fileName().parse(List.of(required(fields, "file")));
                String type = required(fields, "type");
                if (!listed.add(name)) {
                    throw new IllegalArgumentException("its file is listed twice");
                } else if (type.equals("i")) {
                    increments.add(name);
                } else if (type.equals("b") && base == null) {
                    base = name;
                } else if (!type.equals("h")) {
                    throw new IllegalArgumentException("the type must be i, h or, once, b");
                }
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("line " + (i + 1) + ": " + e.getMessage(), e);
            }
        }
        if (base == null && increments.isEmpty()) {
            throw new IllegalArgumentException("it lists no file");
        }
        return new Manifest(base, List.copyOf(increments));
    }

    static String format(String base, String increment, long sequence) {
        return line(base, sequence, "b") + line(increment, sequence, "i");
    }

    /** In the order that they load. */
    public List<String> files() {
        return Stream.concat(Stream.ofNullable(base), increments.stream()).toList();
    }

    /** A manifest that was cut after its first line would load, and the next rewrite would delete the increment. */
    private void requireNoLostIncrement(Disk disk, Path file) throws IOException {
        if (base == null || !increments.isEmpty()) {
            return;
        }
        String name = base.replaceFirst("\\.base\\.(rdb|aof)$", ".incr.aof");
        Path increment = file.resolveSibling(name);
        if (!name.equals(base) && disk.exists(increment) && disk.size(increment) > 0) {
            throw new IOException(disk.describe(file) + " lists no increment, though " + name
                    + " is there. Put its line back, or move that file away to do without its writes");
        }
    }

    private static String line(String name, long sequence, String type) {
        return "file " + Words.quoteIfNeeded(Slice.of(name)) + " seq " + sequence + " type " + type + "\n";
    }

    private static Map<String, String> fieldsOf(String line) {
        List<String> words = Words.split(line);
        if (words.size() % 2 != 0) {
            throw new IllegalArgumentException("its words are not pairs of a name and a value");
        }
        Map<String, String> fields = new HashMap<>();
        for (int i = 0; i < words.size(); i += 2) {
            fields.put(words.get(i), words.get(i + 1));
        }
        return fields;
    }

    private static String required(Map<String, String> fields, String name) {
        String value = fields.get(name);
        if (value == null) {
            throw new IllegalArgumentException("it has no `" + name + "`");
        }
        return value;
    }
}
