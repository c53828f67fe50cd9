package dev.ebb.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A server, named as client libraries name it: {@code redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]}. The scheme
 * {@code rediss} means TLS, and {@code valkey} and {@code valkeys} are other names for the two.
 *
 * <p>{@link java.net.URI} is not used, because it refuses host names with an underscore, which containers often have,
 * and repeats the password in its errors.
 *
 * @param database null if the URL names none
 */
public record ServerUrl(
        HostPort server,
        boolean isTls,
        @Nullable String user,
        @Nullable String password,
        @Nullable Integer database) {
    private static final int DEFAULT_PORT = 6379;
    private static final int MAX_PORT = 65_535;
    private static final Pattern URL = Pattern.compile("(?i:(?:redis|valkey)(?<tls>s)?)://"
            + "(?:(?:(?<user>[^:]*):)?(?<password>.*)@)?"
            + "(?:\\[(?<ipv6>[\\p{XDigit}:.]+)]|(?<host>[\\w.-]+))(?::(?<port>\\d{1,5}))?"
            + "(?:/(?<database>\\d{1,9})?)?");

    /** Whether the text is meant as a URL, be it a sound one or not, and so is no path. An error would repeat a path, password and all. */
    public static boolean isUrl(String text) {
        return text.contains("://");
    }

    /** @throws IllegalArgumentException with a message that does not repeat the text, which may hold a password */
    public static ServerUrl parse(String text) {
        return parse(text, DEFAULT_PORT);
    }

    /** Does the same, with another port for a URL that names none. */
    public static ServerUrl parse(String text, int defaultPort) {
        Matcher parts = URL.matcher(text.strip());
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "a server's URL is redis:// or, for TLS, rediss:// and then [[USER]:PASSWORD@]HOST[:PORT][/DATABASE]");
        }
        int port = parts.group("port") == null ? defaultPort : Integer.parseInt(parts.group("port"));
        if (port == 0 || port > MAX_PORT) {
            throw new IllegalArgumentException("a port is from 1 to " + MAX_PORT + ", not " + port);
        }
        return new ServerUrl(
                new HostPort(parts.group(parts.group("host") == null ? "ipv6" : "host"), port),
                parts.group("tls") != null,
                decode(parts.group("user")),
                decode(parts.group("password")),
                parts.group("database") == null ? null : Integer.valueOf(parts.group("database")));
    }

    /** Hides the user and the password of any URL in a text, such as an error that repeats a command line. */
    public static String withoutLogins(String text) {
        return text.replaceAll("://\\S.*@", "://...@");
    }

    /** The same login, database and use of TLS, for another node. */
    public ServerUrl at(HostPort node) {
        return new ServerUrl(node, isTls, user, password, database);
    }

    /** Leaves the user and the password out. */
    @Override
    public String toString() {
        String host = server.host().contains(":") ? "[" + server.host() + "]" : server.host();
        return (isTls ? "rediss://" : "redis://") + host + ":" + server.port()
                + (database == null ? "" : "/" + database);
    }

    private static @Nullable String decode(@Nullable String part) {
        if (part == null || part.isEmpty()) {
            return null;
        }
        try {
            // A plus stands for a space only in a form's data.
            return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("in a URL's user or password, write a % as %25", e);
        }
    }
}
