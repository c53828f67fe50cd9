package dev.ebb.server.plugin;

import dev.ebb.base.settings.Directives;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * An optional part of a server, such as consensus mode. {@link java.util.ServiceLoader} makes one instance for each
 * server. This is no part of Ebb's public interface.
 */
public interface Plugin extends AutoCloseable {
    void declare(Directives directives);

    /** Comes after the configuration, and before any data is loaded. Returns a durability if it takes over the data. */
    @Nullable
    Durability start(PluginContext context) throws IOException;

    /** Comes once the durability has been chosen. A plug-in that builds on it returns one that wraps it. */
    default Durability extend(PluginContext context, Durability chosen) throws IOException {
        return chosen;
    }

    /**
     * Comes last in a start, when no mistake in the configuration can stop the server any more. Until then a plug-in does
     * nothing that other servers could notice.
     */
    default void open() throws IOException {}

    @Override
    default void close() {}
}
