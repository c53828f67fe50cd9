package dev.ebb.client;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where a server listens. An IPv6 address is kept without its brackets. */
public record HostPort(String host, int port) {
    private static final String LOOPBACK = "127.0.0.1";
    private static final Pattern ADDRESS = Pattern.compile("(?:\\[?(.+?)]?:)?(\\d{1,5})");

    /** @param address {@code host:port}, or a port of this machine */
    public static HostPort parse(String address) throws IOException {
        Matcher parts = ADDRESS.matcher(address);
        if (!parts.matches()) {
            throw new IOException("a server is HOST:PORT or PORT, and '" + address + "' is neither");
        }
        return new HostPort(requireNonNullElse(parts.group(1), LOOPBACK), Integer.parseInt(parts.group(2)));
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
