package dev.ebb.server.host;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file that holds the process id while the server runs. As in Redis, a failure to write it does not stop the server.
 */
public final class PidFile implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PidFile.class);

    private final Directive<Optional<Path>> file;
    private final DataFolder folder;
    private @Nullable Path written;

    public PidFile(Directives directives, DataFolder folder) {
        this.folder = folder;
        file = directives
                .declare(
                        "pidfile",
                        OptionalPath.SYNTAX,
                        Optional.empty(),
                        "A file that holds the process id while the server runs. Empty means none.")
                .fixedAtStart();
    }

    /**
     * Call this after the port is bound, so that a second server started by mistake fails before it overwrites the
     * file.
     */
    public void write() {
        file.get().map(folder::locate).ifPresent(path -> {
            try {
                written = Files.writeString(path, ProcessHandle.current().pid() + "\n");
            } catch (IOException e) {
                LOG.warn("Cannot write the pidfile {}: {}", path, FileErrors.reason(e));
            }
        });
    }

    @Override
    public void close() {
        try {
            if (written != null) {
                Files.deleteIfExists(written);
            }
        } catch (IOException e) {
            LOG.warn("Cannot delete the pidfile {}: {}", written, FileErrors.reason(e));
        }
    }
}
