package dev.ebb.it.harness;

import dev.ebb.server.EmbeddedServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** One run of an Ebb server in the test's JVM. Its log is kept apart from those of other tests, to explain a failure. */
final class InProcess {
    /** A server's threads inherit it from the one that starts the server. */
    private static final InheritableThreadLocal<StringBuffer> LOG_OF_THREAD = new InheritableThreadLocal<>();

    /** Held here, because the JDK forgets the settings of a logger that nothing refers to. */
    private static final List<Logger> LOGGERS =
            List.of(Logger.getLogger("dev.ebb"), Logger.getLogger("org.apache.ratis"));

    static {
        for (Logger logger : LOGGERS) {
            logger.setUseParentHandlers(false);
            logger.addHandler(new ToLogOfThread());
        }
    }

    private final StringBuffer log;
    private final List<String> arguments;
    private final EmbeddedServer server;

    /** Returns once the data is loaded. */
    InProcess(String name, List<String> arguments, StringBuffer log) {
        this.log = log;
        this.arguments = arguments;
        Child.awaitStartsUnderWay();
        LOG_OF_THREAD.set(log);
        try {
            server = EmbeddedServer.start(name, arguments, System::currentTimeMillis);
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage() + "\n" + describe(), e);
        } finally {
            LOG_OF_THREAD.remove();
        }
    }

    boolean isRunning() {
        return server.isRunning();
    }

    void terminate() {
        server.terminate();
    }

    int awaitExit() {
        return Patience.await("an embedded server to stop")
                .until(server::exitStatus, Optional::isPresent)
                .orElseThrow();
    }

    void stop() {
        server.crash();
    }

    String describe() {
        return Child.describe("embedded " + String.join(" ", arguments), log.toString());
    }

    private static final class ToLogOfThread extends Handler {
        private final Formatter format = new SimpleFormatter();

        @Override
        public void publish(LogRecord record) {
            StringBuffer log = LOG_OF_THREAD.get();
            if (log == null) {
                System.err.print(format.format(record));
            } else {
                log.append(format.format(record));
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }
}
