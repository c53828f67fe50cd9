package dev.ebb.server.host;

import static java.util.Objects.requireNonNull;

import dev.ebb.commands.connection.ConnectionCommands;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** What the server calls itself. */
public final class Version {
    /** The release of Redis whose behaviour clients may expect. */
    public static final String REDIS = ConnectionCommands.REDIS_VERSION;

    private Version() {}

    public static String ebb() {
        try (InputStream in = requireNonNull(Version.class.getResourceAsStream("/dev/ebb/server/version.properties"))) {
            java.util.Properties properties = new java.util.Properties();
            properties.load(in);
            return requireNonNull(properties.getProperty("version"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
