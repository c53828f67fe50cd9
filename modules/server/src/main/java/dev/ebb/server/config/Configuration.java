package dev.ebb.server.config;

import dev.ebb.keyspace.settings.Directives;
import dev.ebb.server.host.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where one server's directives get their values at start. */
public final class Configuration {
    private final Directives directives;
    private @Nullable Path file;

    public Configuration(Directives directives) {
        this.directives = directives;
    }

    /** Takes redis-server's arguments. The file applies first, then standard input, then the command line. */
    public void load(List<String> arguments) throws ConfigException {
        load(arguments, System.in);
    }

    void load(List<String> arguments, InputStream standardInput) throws ConfigException {
        Arguments given = Arguments.parse(arguments, directives);
        ConfigReader reader = new ConfigReader(directives);
        if (given.file() != null) {
            file = Path.of(given.file()).toAbsolutePath();
            reader.readFile(Arguments.ORIGIN, file);
        }
        if (given.readsStandardInput()) {
            try {
                reader.read(ConfigText.read("standard input", standardInput));
            } catch (IOException e) {
                throw new ConfigException("standard input", FileErrors.reason(e));
            }
        }
        for (Setting setting : given.settings()) {
            reader.apply(setting);
        }
    }

    /** The absolute path of the file that the server was started with. */
    public Optional<Path> file() {
        return Optional.ofNullable(file);
    }
}
