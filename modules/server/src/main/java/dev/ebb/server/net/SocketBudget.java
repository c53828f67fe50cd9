package dev.ebb.server.net;

import dev.ebb.base.settings.Directive;
import dev.ebb.server.host.Descriptors;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Divides the process's descriptors between clients and the server, which needs some to save, to log and to replicate.
 *
 * <p>{@code maxclients} alone does not protect those. A client that is being refused holds a socket until it has been
 * told so, which under TLS takes a handshake, and one that has quit holds its socket until it has read its replies. So
 * sockets are counted too, and a few more of them are allowed than clients.
 */
final class SocketBudget {
    private static final Logger LOG = LoggerFactory.getLogger(SocketBudget.class);
    /** For the server's files and links, for requests to {@code metrics-port}, and for clients that are being refused. */
    private static final int USUAL_RESERVE = 80;

    private static final int LEAST_RESERVE = 16;
    private static final int RESERVE_PER_REFUSAL = 5;

    private final Descriptors descriptors;
    private final Directive<Integer> maxClients;
    private final long usedAtStart;
    private int grantedClients;
    private long maxSockets;
    private long openSockets;

    /**
     * Lowers the limit on clients to what the descriptors allow, and from then on refuses a higher one.
     *
     * @throws IOException if the limit leaves no room for clients
     */
    SocketBudget(Descriptors descriptors, Directive<Integer> maxClients) throws IOException {
        this.descriptors = descriptors;
        this.maxClients = maxClients;
        usedAtStart = descriptors.inUse();
        long limit = descriptors.limit();
        if (reserve(limit) < LEAST_RESERVE) {
            throw new IOException("The limit of " + limit + " open files is too low to start. Raise `ulimit -n` to "
                    + limitFor(maxClients.get()) + ", or at the least to " + (usedAtStart + 2 * LEAST_RESERVE));
        }
        if (maxClients.get() > roomForClients(limit)) {
            LOG.warn(
                    "maxclients has been reduced from {} to {}, as the process may open only {} files. To keep it, raise `ulimit -n` to {}",
                    maxClients.get(),
                    roomForClients(limit),
                    limit,
                    limitFor(maxClients.get()));
            maxClients.set((int) roomForClients(limit));
        }
        adopt(limit);
        maxClients.checkChanges(this::checkMaxClients);
    }

    boolean hasRoom() {
        return openSockets < maxSockets;
    }

    void opened() {
        openSockets++;
    }

    void closed() {
        openSockets--;
    }

    private void checkMaxClients() {
        long limit = descriptors.limit();
        // A value that was granted before stays valid, so that CONFIG SET can always roll back to it.
        if (maxClients.get() > Math.max(roomForClients(limit), grantedClients)) {
            throw new IllegalArgumentException(
                    "The operating system is not able to handle the specified number of clients, try with "
                            + Math.max(roomForClients(limit), grantedClients));
        }
        adopt(limit);
    }

    private void adopt(long limit) {
        grantedClients = maxClients.get();
        maxSockets = roomForClients(limit) + reserve(limit) / RESERVE_PER_REFUSAL;
    }

    private long roomForClients(long limit) {
        return limit - usedAtStart - reserve(limit);
    }

    /** Under a very low limit, clients and the server get half each. */
    private long reserve(long limit) {
        return Math.min(USUAL_RESERVE, (limit - usedAtStart) / 2);
    }

    private long limitFor(int clients) {
        return usedAtStart + USUAL_RESERVE + clients;
    }
}
