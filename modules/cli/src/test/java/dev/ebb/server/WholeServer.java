package dev.ebb.server;

import dev.ebb.base.settings.Directives;
import dev.ebb.server.config.ConfigException;
import dev.ebb.server.host.Logging;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A server that is never run, with the directives of every plug-in and of the process. Only this module has them all. */
final class WholeServer implements AfterEachCallback {
    static final Path CHECKOUT = Stream.iterate(Path.of("").toAbsolutePath(), Objects::nonNull, Path::getParent)
            .filter(folder -> Files.exists(folder.resolve("conf/ebb.conf")))
            .findFirst()
            .orElseThrow();

    final Server server = new Server();
    final Directives directives = server.directives();

    WholeServer() {
        new Logging(directives);
    }

    void load(Path file) throws ConfigException {
        server.configuration().load(List.of(file.toString()));
        server.configuration().loadRest();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        server.close();
    }
}
