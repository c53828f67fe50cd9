package dev.ebb.lab.live;

import dev.ebb.client.Remote;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the operator chooses for a drill on an existing deployment.
 *
 * @param nodes the addresses that were given: of data nodes, of Sentinels, or of both
 * @param keyPrefix null for a new one
 * @param rate how many commands all clients together may send in a second, not counting each WAIT
 * @param ttl the lifetime of short-lived keys and the lease of locks, or empty for the drill's own
 * @param waitedReplicas how many replicas the variants with WAIT ask for
 * @param readBackTimeout how long to wait for a primary once the clients have stopped
 */
public record LiveSettings(
        List<Remote> nodes,
        @Nullable String sentinelName,
        @Nullable String keyPrefix,
        Duration duration,
        int rate,
        int clients,
        long seed,
        Optional<Duration> ttl,
        int waitedReplicas,
        Duration readBackTimeout) {
    /** The most that the rate and the duration may come to. It bounds the drill's keys, and the history in its memory. */
    public static final long MAX_COMMANDS = 200_000;

    /** The TTL of the keys that have to last. It ends them if the drill cannot, and is long past the read-back. */
    public Duration keyLifetime() {
        return duration.plus(readBackTimeout).plusHours(1);
    }
}
