package dev.ebb.replication.primary;

import dev.ebb.base.stats.Counter;
import dev.ebb.base.stats.Statistics;
import dev.ebb.keyspace.Extensions;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.replication.history.ReplicationHistory;
import dev.ebb.replication.history.StreamPosition;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps every {@link Extension} from the replicas that cannot hold it. Whichever comes second is refused. While such a
 * replica is attached, here or further down a chain, the commands that would make the extension fail. While the data
 * holds the extension, or the part of the backlog that the replica needs does, the replica's sync is refused.
 *
 * <p>A server in the middle of a chain cannot refuse what its primary sends. That primary may run Redis, or not have
 * heard of the replica yet. So the server cuts the replica off instead.
 *
 * <p>Invariant: {@link #review} runs between any use of an extension and the next byte that a replica is sent.
 */
public final class ExtensionGuard implements Extensions.Copies {
    private static final Logger LOG = LoggerFactory.getLogger(ExtensionGuard.class);
    private static final int MAX_REMEMBERED_REFUSALS = 1024;

    /** The last refusal of each copy, by its address. A replica asks again every second, which would fill the log. */
    private final Map<String, String> logged = new HashMap<>();

    private final Extensions extensions;
    private final ReplicationHistory history;
    private final List<Replica> replicas;
    private final Counter refusals;

    /** @param replicas the live list, which may still hold some that are gone */
    ExtensionGuard(Extensions extensions, ReplicationHistory history, List<Replica> replicas, Statistics statistics) {
        this.extensions = extensions;
        this.history = history;
        this.replicas = replicas;
        refusals = statistics.counter("sync_refused_extensions");
    }

    /**
     * Why a copy may not have the sync that it asks for, or null if it may.
     *
     * @param wanted null if it has no history
     */
    public @Nullable String refusalOf(ReplicaCapabilities copy, @Nullable StreamPosition wanted) {
        review();
        String refusal = copy.obstacleToSnapshotOf(extensions.held());
        if (refusal == null && wanted != null && !copy.wantsSnapshotOnly() && history.obstacleFor(wanted) == null) {
            refusal = obstacleToStream(copy, wanted.offset());
        }
        if (refusal == null) {
            logged.remove(copy.toString());
        } else {
            refusals.increment();
            logOnce(copy, refusal);
        }
        return refusal;
    }

    /** For each extension that an attached copy lacks, the address of one such copy. A replica tells its primary. */
    public Map<Extension, String> lackingCopies() {
        if (replicas.isEmpty()) {
            return Map.of();
        }
        Map<Extension, String> all = new EnumMap<>(Extension.class);
        replicas.forEach(replica -> replica.lackingCopies().forEach(all::putIfAbsent));
        return all;
    }

    @Override
    public @Nullable String findOneLacking(Extension extension) {
        for (int i = 0; i < replicas.size(); i++) {
            Replica replica = replicas.get(i);
            String address = replica.lackingCopies().get(extension);
            if (address != null) {
                return replica.capabilities().canHold(extension)
                        ? "the copy at " + address + ", down the chain from " + replica + ","
                        : replica.capabilities().title();
            }
        }
        return null;
    }

    @Override
    public List<String> listLacking(Extension extension) {
        return replicas.stream()
                .map(replica -> replica.lackingCopies().get(extension))
                .filter(Objects::nonNull)
                .toList();
    }

    /** Marks the stream up to here with the extensions that were in use, and cuts off the replicas that lack one. */
    public void review() {
        Set<Extension> recent = extensions.takeRecent();
        for (Extension extension : recent) {
            history.markExtended(extension);
            for (Replica replica : replicas) {
                if (!replica.capabilities().canHold(extension)) {
                    replica.drop("the stream now has " + extension.description() + ", which it cannot hold");
                }
            }
        }
    }

    /** Why the copy may not resume at this offset, or null. Redis logs only 255 bytes of a reply, so the text is short. */
    private @Nullable String obstacleToStream(ReplicaCapabilities copy, long offset) {
        return history.extensionsAfter(offset).stream()
                .filter(extension -> !copy.canHold(extension))
                .map(extension -> "the backlog holds " + extension.description() + ", which " + copy.title()
                        + " cannot hold. For a full sync, send it REPLICAOF NO ONE and then REPLICAOF again")
                .findFirst()
                .orElse(null);
    }

    private void logOnce(ReplicaCapabilities copy, String refusal) {
        if (logged.size() >= MAX_REMEMBERED_REFUSALS) {
            logged.clear();
        }
        if (!refusal.equals(logged.put(copy.toString(), refusal))) {
            LOG.warn("Refusing a sync: {}", refusal);
        }
    }
}
