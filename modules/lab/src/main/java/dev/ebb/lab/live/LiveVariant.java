package dev.ebb.lab.live;

import dev.ebb.lab.discovery.Locator;
import java.util.Optional;
import java.util.function.Function;

/**
 * One way for clients to use an existing deployment. Several can run through the same failover, each on its own keys.
 *
 * @param description what the clients do, in a line
 * @param place what the deployment must have for it
 */
public record LiveVariant(String name, String description, Place place, Function<VariantContext, LiveLoad> load) {
    public enum Place {
        /** The primary of each shard. */
        PRIMARIES,
        /** At least one replica of each shard. */
        REPLICAS,
        /** Slots all over a sharded cluster. */
        MANY_SLOTS
    }

    /** What the deployment lacks for this variant, if anything. */
    Optional<String> unmetNeed(Locator locator) {
        return switch (place) {
            case PRIMARIES -> Optional.empty();
            case MANY_SLOTS -> locator.isSharded() ? Optional.empty() : Optional.of("a sharded cluster");
            case REPLICAS ->
                locator.topology().shards().stream()
                                .anyMatch(shard -> shard.replicas().isEmpty())
                        ? Optional.of("a replica of each primary. Name the replicas too")
                        : Optional.empty();
        };
    }
}
