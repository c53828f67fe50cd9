package dev.ebb.consensus.ratis;

import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Holds up every sync of one node's Raft log. Ratis logs a line just before each, on the thread that makes it. */
final class HangingDisk implements AutoCloseable {
    private final Logger worker = Logger.getLogger("org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogWorker");
    private final CompletableFuture<Void> mended = new CompletableFuture<>();

    /** @param node its name in the group */
    HangingDisk(String node) {
        worker.setFilter(record -> {
            if (record.getMessage().startsWith(node + "@")
                    && record.getMessage().contains(": flush ")) {
                mended.join();
            }
            return record.getLevel().intValue() >= Level.WARNING.intValue();
        });
        worker.setLevel(Level.FINE);
    }

    @Override
    public void close() {
        worker.setLevel(null);
        worker.setFilter(null);
        mended.complete(null);
    }
}
