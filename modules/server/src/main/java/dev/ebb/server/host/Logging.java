package dev.ebb.server.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.logging.ErrorManager;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The log of a server that has its process to itself. Until {@link #start}, the process's logging is left alone. */
public final class Logging {

    private final Directive<LogLevel> level;
    private final Directive<Optional<Path>> file;
    private final Logger ebb = Logger.getLogger("dev.ebb");

    /** The JDK strips named loggers as soon as the JVM starts to exit, which would lose the lines about shutting down. */
    private final Logger lastingParent = Logger.getAnonymousLogger();

    public Logging(Directives directives) {

        level = directives
                .choice("loglevel", LogLevel.NOTICE, "The least important messages that are logged.")
                .onChange(this::applyLevel);
        file = directives
                .declare(
                        "logfile",
                        OptionalPath.SYNTAX,
                        Optional.empty(),
                        "The file that the log is appended to. Empty means standard output.")
                .fixedAtStart();
    }

    public void start(DataFolder folder) throws IOException {
        Output output = new Output(file.get().map(folder::locate).orElse(null));
        try {
            output.write("");
        } catch (IOException e) {
            throw FileErrors.explain("can't open the logfile", e);
        }
        LogManager.getLogManager().reset();
        Logger libraries = Logger.getLogger("");
        libraries.setLevel(Level.WARNING);
        libraries.addHandler(output);
        lastingParent.setUseParentHandlers(false);
        lastingParent.addHandler(output);
        ebb.setParent(lastingParent);
        applyLevel();
    }

    public boolean goesToFile() {
        return file.get().isPresent();
    }

    /** Logs why a configuration was refused, provided that {@code logfile} was set before the faulty line. */
    public void noteRefusedStart(DataFolder folder, Exception refusal) {
        if (goesToFile()) {
            Output output = new Output(folder.locate(file.get().get()));
            try {
                output.write(
                        new LogFormat().format(new LogRecord(Level.SEVERE, "Cannot start: " + refusal.getMessage())));
            } catch (IOException e) {
                // The log file may itself be the reason for the refusal, which standard error has already reported.
            }
        }
    }

    private void applyLevel() {
        lastingParent.setLevel(level.get().threshold);
        for (Handler output : lastingParent.getHandlers()) {
            output.setLevel(level.get().threshold);
        }
    }

    private static final class Output extends Handler {
        private final LogFormat format = new LogFormat();
        private final @Nullable Path file;

        Output(@Nullable Path file) {
            this.file = file;
        }

        @Override
        public void publish(LogRecord record) {
            try {
                if (isLoggable(record) && !UnloggedThreads.includeCurrent()) {
                    write(format.format(record));
                }
            } catch (IOException e) {
                reportError("can't write to the logfile", e, ErrorManager.WRITE_FAILURE);
            }
        }

        /** The file is opened for each line, so rotating it needs no signal. */
        void write(String line) throws IOException {
            if (file == null) {
                System.out.write(line.getBytes(UTF_8));
                System.out.flush();
                return;
            }
            try (OutputStream out = new FileOutputStream(file.toFile(), true)) {
                out.write(line.getBytes(UTF_8));
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }
}
