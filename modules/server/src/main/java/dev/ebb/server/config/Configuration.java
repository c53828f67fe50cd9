package dev.ebb.server.config;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.server.host.DurableFiles;
import dev.ebb.server.host.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Gives a server's directives their values at start, and writes them back to its file for CONFIG REWRITE. */
public final class Configuration {
    private final Directives directives;
    private final Set<String> ignored = new TreeSet<>();
    private final List<Setting> namingCommands = new ArrayList<>();
    private @Nullable Path file;

    public Configuration(Directives directives) {
        this.directives = directives;
    }

    /** Takes redis-server's arguments. The file applies first, then standard input, then the command line. */
    public void load(List<String> arguments) throws ConfigException {
        load(arguments, System.in);
    }

    void load(List<String> arguments, InputStream standardInput) throws ConfigException {
        ServerArguments given = ServerArguments.parse(arguments, directives);
        Includes includes = new Includes();
        List<Setting> settings = new ArrayList<>();
        if (given.file() != null) {
            file = Path.of(given.file()).toAbsolutePath();
            settings.addAll(includes.expandFile(ServerArguments.ORIGIN, file));
        }
        if (given.readsStandardInput()) {
            try {
                settings.addAll(includes.expand(ConfigText.read("standard input", standardInput)));
            } catch (IOException e) {
                throw new ConfigException("standard input", FileErrors.reason(e));
            }
        }
        for (Setting setting : given.settings()) {
            settings.addAll(includes.expand(setting));
        }
        for (Setting setting : settings) {
            Directive<?> directive = directives.find(setting.name());
            if (directive == null && ForeignDirectives.mayIgnore(setting)) {
                ignored.add(setting.name().toLowerCase(Locale.ROOT));
            } else if (directive != null && directive.namesCommands()) {
                namingCommands.add(setting);
            } else {
                setting.applyTo(directives);
            }
        }
    }

    /** Takes the settings that {@link #load} has put off until the server has all its commands. */
    public void loadRest() throws ConfigException {
        for (Setting setting : namingCommands) {
            setting.applyTo(directives);
        }
        namingCommands.clear();
    }

    /** The directives of Redis or Valkey that were given, and mean nothing here. */
    public Set<String> ignored() {
        return Collections.unmodifiableSet(ignored);
    }

    /** The absolute path of the file that the server was started with. */
    public Optional<Path> file() {
        return Optional.ofNullable(file);
    }

    /** Edits the {@link #file} so that it yields the values that the server is running with. */
    void rewrite() throws ConfigException {
        Path target = file().orElseThrow();
        try {
            DurableFiles.replace(
                    target,
                    new ConfigRewrite(readIfPresent(target)).toMatch(directives).toBytes());
        } catch (IOException e) {
            throw new ConfigException(target.toString(), FileErrors.reason(e));
        }
    }

    private static ConfigText readIfPresent(Path file) throws IOException {
        try {
            return ConfigText.read(file);
        } catch (NoSuchFileException e) {
            return new ConfigText(file.toString(), List.of(), "\n");
        }
    }
}
