package dev.ebb.lab.cluster;

import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/** A value that is kept as a file of properties. A reader sees all of a write, or none of it. */
final class PropertiesFile<T> {
    /**
     * How the value maps to properties. Decoding throws {@link IllegalArgumentException} if the properties are not
     * valid.
     */
    interface Format<T> {
        Properties encode(T value);

        T decode(Properties saved);
    }

    private final Path path;
    private final Format<T> format;
    private final T whenMissing;

    PropertiesFile(Path path, Format<T> format, T whenMissing) {
        this.path = path;
        this.format = format;
        this.whenMissing = whenMissing;
    }

    static String required(Properties saved, String key) {
        String value = saved.getProperty(key, "");
        if (value.isEmpty()) {
            throw new IllegalArgumentException("it has no " + key);
        }
        return value;
    }

    static List<String> words(Properties saved, String key) {
        return Stream.of(saved.getProperty(key, "").split(" "))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    T read() throws IOException {
        try (Reader reader = Files.newBufferedReader(path)) {
            var saved = new Properties();
            saved.load(reader);
            return format.decode(saved);
        } catch (NoSuchFileException e) {
            return whenMissing;
        } catch (IllegalArgumentException | DateTimeParseException | CharacterCodingException e) {
            throw new ClusterException(
                    path + " is damaged (" + e.getMessage() + "). Stop any node that still runs, then delete it.");
        }
    }

    void write(T value) throws IOException {
        // The value may hold a password, and a temporary file is readable only by its owner.
        Path draft = Files.createTempFile(path.getParent(), "draft", ".tmp");
        try (Writer writer = Files.newBufferedWriter(draft, StandardOpenOption.WRITE, StandardOpenOption.SYNC)) {
            format.encode(value).store(writer, "Written by ebb cluster");
        }
        Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
    }

    void delete() throws IOException {
        Files.deleteIfExists(path);
    }
}
