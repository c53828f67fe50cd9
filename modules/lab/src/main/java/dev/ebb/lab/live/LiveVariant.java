package dev.ebb.lab.live;

import java.util.function.Function;

/**
 * One way for clients to use an existing deployment. Several can run through the same failover, each on its own keys.
 *
 * @param description what the clients do, in a line
 * @param place what the deployment must have for it
 */
public record LiveVariant(String name, String description, Place place, Function<Stage, LiveLoad> load) {
    public enum Place {
        /** The primary of each shard. */
        PRIMARIES,
        /** At least one replica of each shard. */
        REPLICAS,
        /** Slots all over a sharded cluster. */
        MANY_SLOTS
    }
}
