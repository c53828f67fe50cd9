package dev.ebb.client;

import static java.util.Objects.requireNonNullElse;

import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.List;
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

    /** Reads a node of CLUSTER SLOTS. One that does not know its own address gives none, and is at the host that was asked. */
    public static HostPort inSlotRange(List<Reply> node, HostPort asked) {
        String host = node.get(0) instanceof Reply.Nil ? "" : node.get(0).text();
        return new HostPort(
                host.isEmpty() ? asked.host() : host, (int) node.get(1).number());
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
