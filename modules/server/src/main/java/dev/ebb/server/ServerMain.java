package dev.ebb.server;

import dev.ebb.server.config.ConfigException;
import dev.ebb.server.host.HeapTrimmer;
import dev.ebb.server.host.Logging;
import dev.ebb.server.host.Signals;
import dev.ebb.server.host.Version;
import java.io.IOException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code ebb server}: a server as a process, with its arguments, its log and its signals. */
public final class ServerMain {
    private static final Logger LOG = LoggerFactory.getLogger(ServerMain.class);
    private static final String USAGE = """
            Usage: ebb server [file.conf | -] [--directive value ...]

            Runs a server in the foreground. The file has the syntax of redis.conf, and "-" reads it
            from standard input. Directives given here come after it. docs/directives.md lists them.

              ebb server --port 7000 --appendonly yes
              ebb server conf/ebb.conf --replicaof 127.0.0.1 6379
            """;

    private ServerMain() {}

    /** Returns the exit status, once the server has stopped. */
    public static int run(List<String> arguments) {
        switch (arguments.isEmpty() ? "" : arguments.get(0)) {
            case "-h", "--help" -> System.out.print(USAGE);
            case "-v", "--version" -> System.out.println("ebb " + Version.ebb());
            default -> {
                return serve(arguments);
            }
        }
        return 0;
    }

    private static int serve(List<String> arguments) {
        Signals.ignoreHangUps();
        try (Server server = new Server()) {
            Logging logging = new Logging(server.directives());
            try {
                server.configuration().load(arguments);
                logging.start(server.folder());
            } catch (ConfigException | IOException e) {
                System.err.println("ebb: " + e.getMessage());
                logging.noteRefusedStart(server.folder(), e);
                return 1;
            }
            return run(server, logging);
        } catch (RuntimeException | Error e) {
            // Left uncaught, this would not end a process in which a library still has a thread.
            LOG.error("Stopping at an internal error, while starting or closing", e);
            return 1;
        }
    }

    private static int run(Server server, Logging logging) {
        Thread.setDefaultUncaughtExceptionHandler(
                (thread, e) -> LOG.error("The thread {} has ended at an internal error", thread.getName(), e));
        Signals.onTermination(server::requestShutdown);
        HeapTrimmer.start();
        server.ready().thenRun(server::warmUp);
        LOG.info(
                "Ebb {} is starting, as process {}",
                Version.ebb(),
                ProcessHandle.current().pid());
        try {
            return server.run();
        } catch (ConfigException e) {
            System.err.println("ebb: " + e.getMessage());
            return 1;
        } catch (IOException | RuntimeException | Error e) {
            // The server has logged it, but whoever started the server may not be looking at a file.
            if (logging.goesToFile()) {
                System.err.println("ebb: " + (e instanceof IOException ? e.getMessage() : e));
            }
            return 1;
        }
    }
}
