package dev.ebb.server.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.aof.format.AofFolder;
import dev.ebb.aof.format.HistoryFiles;
import dev.ebb.aof.format.KeptGeneration;
import dev.ebb.aof.recovery.AofLoad;
import dev.ebb.aof.recovery.BrokenAofException;
import dev.ebb.base.io.Disk;
import dev.ebb.server.offline.OfflineStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks the generations that {@code aof-keep-history} has kept on one machine's disk, whenever its server is down. */
final class HistoryAudit {
    private final Disk disk;
    private final AofFolder folder;
    private final Set<Sighting> sightings;
    private final Set<Long> seen = new HashSet<>();

    HistoryAudit(Disk disk, Set<Sighting> sightings) {
        this.disk = disk;
        this.sightings = sightings;
        folder = new AofFolder(disk, AofFolder.DEFAULT_FOLDER_NAME, AofFolder.DEFAULT_NAME);
    }

    /** @param keepsAll whether the directive's time outlasts the run */
    void check(boolean keepsAll) {
        try {
            HistoryFiles history = folder.history();
            List<KeptGeneration> whole =
                    history.all().stream().filter(history::isWhole).toList();
            List<Long> present = whole.stream().map(KeptGeneration::successor).toList();
            if (!present.containsAll(seen)) {
                assertThat(keepsAll)
                        .as("history: of %s, only %s is left", seen, present)
                        .isFalse();
                sightings.add(Sighting.HISTORY_PRUNED);
            }
            // Loading is slow, so only the newest is replayed. It is the one that the crash may have harmed.
            if (!whole.isEmpty() && !seen.contains(present.get(present.size() - 1))) {
                checkSuccession(history, whole.get(whole.size() - 1));
            }
            seen.addAll(present);
        } catch (IOException e) {
            throw new AssertionError("history: it cannot be read", e);
        }
    }

    /** A generation that claims to lead to the next base must lead to exactly that data. */
    private void checkSuccession(HistoryFiles history, KeptGeneration kept) throws IOException {
        Path nextBase = folder.base(kept.successor());
        if (!disk.exists(nextBase) || !history.leadsTo(kept, List.of(nextBase))) {
            sightings.add(Sighting.HISTORY_GAP);
            return;
        }
        Path increment = kept.lastFile();
        try {
            Data replayed =
                    load(kept.files(), Map.of(increment, kept.succession().cutBytes()));
            assertThat(replayed.contrast(load(List.of(nextBase), Map.of())))
                    .as("history: how %s differs from %s", increment, nextBase)
                    .isEqualTo("[]");
            sightings.add(Sighting.HISTORY_REPLAYED);
        } catch (BrokenAofException e) {
            // After a failed fsync, a power cut can tear the old increment. The tools take that for a gap.
            if (!e.isTornTail()) {
                throw e;
            }
        }
    }

    private Data load(List<Path> files, Map<Path, Long> cuts) throws IOException {
        try (OfflineStore store = new OfflineStore(disk, Workload.DATABASES)) {
            store.load(new AofLoad(store.keyspace(), disk, files, cuts, store.newReplayer()), () -> false);
            return Data.of(store.keyspace());
        }
    }
}
