package dev.ebb.lab.drills.eviction;

import dev.ebb.client.Client;
import dev.ebb.lab.rig.RigNode;
import dev.ebb.resp.Reply;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A server that is used as a cache: what a read misses is then written. */
final class Cache implements Closeable {
    private static final String VALUE = "x".repeat(500);

    /** What an entry takes, roughly, with its key and its deadline. */
    private static final int ENTRY_BYTES = 580;

    /** A batch is short, because a key that appears twice in one batch misses twice. */
    private static final int BATCH = 25;

    private final Client client;
    private final String ttlMs;
    private long refusedWrites;

    /** Limits the server to about so many entries, besides what it holds. */
    Cache(RigNode server, int entries, Duration ttl) throws IOException {
        client = server.connect();
        ttlMs = Long.toString(ttl.toMillis());
        long usedBytes = client.info("memory").number("used_memory");
        client.call("CONFIG", "SET", "maxmemory", Long.toString(usedBytes + (long) entries * ENTRY_BYTES));
    }

    /** Returns the number of hits. */
    int request(List<String> keys) throws IOException {
        int hits = 0;
        for (int first = 0; first < keys.size(); first += BATCH) {
            hits += requestBatch(keys.subList(first, Math.min(keys.size(), first + BATCH)));
        }
        return hits;
    }

    long refusedWrites() {
        return refusedWrites;
    }

    @Override
    public void close() throws IOException {
        client.close();
    }

    private int requestBatch(List<String> keys) throws IOException {
        List<Reply> values = client.call(
                        Stream.concat(Stream.of("MGET"), keys.stream()).toArray(String[]::new))
                .items();
        List<List<String>> writes = IntStream.range(0, keys.size())
                .filter(i -> values.get(i) instanceof Reply.Nil)
                .mapToObj(i -> List.of("SET", keys.get(i), VALUE, "PX", ttlMs))
                .toList();
        refusedWrites += client.askAll(writes).stream()
                .filter(Reply.Failure.class::isInstance)
                .count();
        return keys.size() - writes.size();
    }
}
