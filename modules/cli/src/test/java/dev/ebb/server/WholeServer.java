package dev.ebb.server;

import dev.ebb.base.settings.Directives;
import dev.ebb.server.config.ConfigException;
import dev.ebb.server.host.Logging;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A server that is never run, with the directives of every plug-in and of the process. Only this module has them all. */
final class WholeServer implements AfterEachCallback {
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
