package dev.ebb.server.config;

import static java.util.Objects.requireNonNull;

import dev.ebb.keyspace.settings.Directives;
import dev.ebb.resp.Glob;
import dev.ebb.resp.Slice;
import dev.ebb.server.host.DataFolder;
import dev.ebb.server.host.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Applies settings in order, following each {@code include}. */
final class ConfigReader {
    private static final int MAX_DEPTH = 16;

    private final Directives directives;
    private int depth;

    ConfigReader(Directives directives) {
        this.directives = directives;
    }

    void readFile(String origin, Path file) throws ConfigException {
        try {
            read(ConfigText.read(file));
        } catch (IOException e) {
            throw new ConfigException(origin, "can't read " + file + ": " + FileErrors.reason(e));
        }
    }

    void read(ConfigText text) throws ConfigException {
        for (int i = 0; i < text.lines().size(); i++) {
            Setting setting = text.settingAt(i);
            if (setting != null) {
                apply(setting);
            }
        }
    }

    void apply(Setting setting) throws ConfigException {
        if (!setting.isInclude()) {
            setting.applyTo(directives);
            return;
        }
        if (++depth > MAX_DEPTH) {
            throw new ConfigException(
                    setting.origin(), "'include' nests over " + MAX_DEPTH + " deep: does a file include itself?");
        }
        for (Path file : includedBy(setting)) {
            readFile(setting.origin(), file);
        }
        depth--;
    }

    private List<Path> includedBy(Setting include) throws ConfigException {
        if (include.words().size() != 1) {
            throw new ConfigException(include.origin(), "'include': wrong number of arguments: it takes one path");
        }
        String given = include.words().get(0);
        try {
            Path path = DataFolder.resolve(directives, given);
            return String.valueOf(path.getFileName()).matches(".*[*?\\[].*") ? matching(path) : List.of(path);
        } catch (IOException | IllegalArgumentException e) {
            String reason = e instanceof IOException failure ? FileErrors.reason(failure) : e.getMessage();
            throw new ConfigException(include.origin(), "'include " + Values.quoteIfNeeded(given) + "': " + reason);
        }
    }

    /** As a shell does, it leaves out hidden files, such as an editor's. */
    private static List<Path> matching(Path pattern) throws IOException {
        Path folder = requireNonNull(pattern.getParent());
        if (Files.notExists(folder)) {
            return List.of();
        }
        Glob glob = Glob.of(Slice.of(pattern.getFileName().toString()));
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> !name.startsWith(".") && glob.matches(Slice.of(name)))
                    .sorted()
                    .map(folder::resolve)
                    .toList();
        }
    }
}
