package dev.ebb.server.config;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Glob;
import dev.ebb.base.bytes.Slice;
import dev.ebb.server.host.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Replaces each {@code include} with the settings of the files that it names. It has to be shown every setting, in
 * order, because a {@code dir} changes where later relative paths lead.
 */
final class Includes {
    private static final int MAX_DEPTH = 16;

    /** Redis changes folder at each {@code dir}, so later relative paths start there. */
    private String folder = "";

    private int depth;

    List<Setting> expandFile(String origin, Path file) throws ConfigException {
        try {
            return expand(ConfigText.read(file));
        } catch (IOException e) {
            throw new ConfigException(origin, "can't read " + file + ": " + FileErrors.reason(e));
        }
    }

    List<Setting> expand(ConfigText text) throws ConfigException {
        List<Setting> settings = new ArrayList<>();
        for (int i = 0; i < text.lines().size(); i++) {
            Setting setting = text.settingAt(i);
            if (setting != null) {
                settings.addAll(expand(setting));
            }
        }
        return settings;
    }

    List<Setting> expand(Setting setting) throws ConfigException {
        if (setting.is("dir") && setting.words().size() == 1) {
            folder = setting.words().get(0);
        }
        if (!setting.is("include")) {
            return List.of(setting);
        }
        if (++depth > MAX_DEPTH) {
            throw new ConfigException(
                    setting.origin(), "'include' nests over " + MAX_DEPTH + " deep: does a file include itself?");
        }
        List<Setting> settings = new ArrayList<>();
        for (Path file : filesOf(setting)) {
            settings.addAll(expandFile(setting.origin(), file));
        }
        depth--;
        return settings;
    }

    private List<Path> filesOf(Setting include) throws ConfigException {
        if (include.words().size() != 1) {
            throw new ConfigException(include.origin(), "'include': wrong number of arguments: it takes one path");
        }
        try {
            Path path = Path.of(folder).resolve(include.words().get(0)).toAbsolutePath();
            return String.valueOf(path.getFileName()).matches(".*[*?\\[].*") ? matching(path) : List.of(path);
        } catch (IOException e) {
            throw new ConfigException(include.origin(), "'" + include.line() + "': " + FileErrors.reason(e));
        } catch (java.nio.file.InvalidPathException e) {
            throw new ConfigException(include.origin(), "'" + include.line() + "': " + e.getReason());
        }
    }

    /** Like a shell's wildcard, the pattern skips hidden files, such as an editor's swap files. */
    private static List<Path> matching(Path pattern) throws IOException {
        Path parent = requireNonNull(pattern.getParent());
        if (Files.notExists(parent)) {
            return List.of();
        }
        Glob glob = Glob.of(Slice.of(pattern.getFileName().toString()));
        try (Stream<Path> files = Files.list(parent)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> !name.startsWith(".") && glob.matches(Slice.of(name)))
                    .sorted()
                    .map(parent::resolve)
                    .toList();
        }
    }
}
