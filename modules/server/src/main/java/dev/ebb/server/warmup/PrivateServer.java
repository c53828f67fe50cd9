package dev.ebb.server.warmup;

import dev.ebb.base.settings.Thresholds;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A throwaway server that only the rehearsal can use.
 *
 * <p>Its clients come over TCP, since code that was compiled for another kind of socket would be thrown away when the
 * first real client came. Any local user can connect to a loopback port, so the port is open only for the moment that one
 * connection takes, and meanwhile the server asks for a random password. Afterwards it needs none, like a real server by
 * default, but only if it has counted no connection other than the rehearsal's own.
 */
final class PrivateServer implements Closeable {
    /** Makes exactly one connection, and returns when the server has accepted it. */
    interface Visit {
        void connect(InetSocketAddress address) throws IOException;
    }

    /** With these thresholds lower, a few thousand keys take the paths that millions take in a real server. */
    private static final List<String> LOWERED = List.of(
            "least-prefetched-keys",
            "compaction-min-slack-bytes",
            "compaction-keys-per-step",
            "snapshot-block-bytes",
            "snapshot-walk-bytes",
            "full-sync-upload-piece-bytes",
            "full-sync-load-lead-bytes",
            "full-sync-download-queue-bytes");

    private static final int DIVISOR = 16;
    private static final Thresholds THRESHOLDS =
            (name, least, usual) -> LOWERED.contains(name) ? Math.max(least, usual / DIVISOR) : usual;

    private final Throwaway server;
    private final String password;
    private final List<RehearsalClient> clients = new ArrayList<>();

    /** The one client that knows the password. It is null until another is needed. */
    private @Nullable RehearsalClient owner;

    private int expectedConnections;

    /** @param directives as on a command line, with spaces between the words */
    PrivateServer(Throwaway.Factory factory, String password, String directives) throws IOException {
        this.password = password;
        List<String> arguments = new ArrayList<>(List.of("--save", "", "--requirepass", password));
        arguments.addAll(List.of(directives.split(" ", -1)));
        server = factory.start(arguments, new ScratchDisk(), THRESHOLDS);
    }

    /** The client is closed with the server, unless it has been closed before. */
    RehearsalClient connect() throws IOException {
        admit(this::addClient);
        return clients.get(clients.size() - 1);
    }

    void admit(Visit visit) throws IOException {
        RehearsalClient control = owner();
        control.call("CONFIG SET requirepass " + password);
        openPortFor(visit);
        if (!control.info("stats", "total_connections_received").equals(Integer.toString(expectedConnections))) {
            throw new IOException("another program has connected to a throwaway server");
        }
        // The space at the end makes an empty last word.
        control.call("CONFIG SET requirepass ");
    }

    @Override
    public void close() throws IOException {
        // The server goes first, so that no failure to close a client can leave it running.
        server.close();
        for (RehearsalClient client : clients) {
            client.close();
        }
    }

    private RehearsalClient owner() throws IOException {
        if (owner == null) {
            openPortFor(this::addClient);
            owner = clients.get(0);
            owner.call("AUTH " + password);
        }
        return owner;
    }

    private void openPortFor(Visit visit) throws IOException {
        expectedConnections++;
        try {
            visit.connect(server.openPort());
        } finally {
            server.closePort();
        }
    }

    private void addClient(InetSocketAddress address) throws IOException {
        RehearsalClient client = new RehearsalClient(address);
        clients.add(client);
        // It needs no password, and its reply shows that the connection has been accepted.
        client.call("RESET");
    }
}
