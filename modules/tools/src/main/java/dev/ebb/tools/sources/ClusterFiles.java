package dev.ebb.tools.sources;

import dev.ebb.base.slots.SlotSet;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/**
 * The keys in a folder that holds the files of several nodes: a folder for each node, or a file for each shard.
 *
 * <p>A primary and its replicas, or the members of a group, hold the same keys, so only the one that is furthest ahead
 * is read. What is then left must be the shards of one cluster: no slot may be in two of them, and if they say which
 * slots they own, none may be missing. All that is checked before the first key is shown.
 */
public final class ClusterFiles implements DataSet {
    private final Path folder;
    private final List<Source> copies;
    private final StopPoint stop;
    private final boolean hasNodeFolders;

    private ClusterFiles(Path folder, List<Source> copies, StopPoint stop, boolean hasNodeFolders) {
        this.folder = folder;
        this.copies = copies;
        this.stop = stop;
        this.hasNodeFolders = hasNodeFolders;
    }

    public static ClusterFiles ofNodeFolders(Path folder, List<Path> nodes, StopPoint stop) throws IOException {
        List<Source> copies = new ArrayList<>();
        for (Path node : nodes) {
            copies.addAll(Sources.loadedAt(node, stop));
        }
        return new ClusterFiles(folder, copies, stop, true);
    }

    static ClusterFiles ofShardFiles(Path folder, List<Source> files, StopPoint stop) {
        return new ClusterFiles(folder, files, stop, false);
    }

    @Override
    public String name() {
        return folder.toString();
    }

    @Override
    public void forEachKey(KeyVisitor visitor, Progress progress) throws IOException {
        for (Source shard : oneCopyOfEachShard(progress)) {
            new FileKeys(shard, stop).forEachKey(visitor, progress);
        }
    }

    /** @throws IOException if the files are not those of one whole cluster, or of one server and its copies */
    public List<Source> oneCopyOfEachShard(Progress progress) throws IOException {
        if (copies.size() == 1) {
            return copies;
        }
        Map<String, Lineage> latest = new LinkedHashMap<>();
        List<IOException> failures = new ArrayList<>();
        for (Source copy : copies) {
            try {
                Lineage lineage = Lineage.of(copy, stop, progress);
                latest.merge(lineage.history(), lineage, BinaryOperator.maxBy(Lineage.BY_PROGRESS));
            } catch (IOException e) {
                failures.add(e);
            }
        }
        List<Lineage> shards = List.copyOf(latest.values());
        // A copy that can't be read is no loss only if the others are known to cover every slot.
        if (!failures.isEmpty() && !ownedSlots(shards).equals(SlotSet.ALL)) {
            throw failures.get(0);
        }
        failures.forEach(failure -> progress.warn(failure.getMessage() + ". Another copy is read in its place"));
        requireOneCluster(shards, progress);
        return shards.stream().map(Lineage::source).toList();
    }

    private void requireOneCluster(List<Lineage> shards, Progress progress) throws IOException {
        if (shards.size() == 1 && !hasNodeFolders) {
            // These are backups of one server from different times, and only the person knows which is meant.
            throw notOneCluster("they are copies of one server's data");
        }
        if (shards.size() > 1) {
            if (stop.isFlush()) {
                throw new IOException("each shard in " + folder + " numbers its own flushes. Give a time instead");
            }
            requireDisjoint(shards, progress);
        }
        SlotSet missing = SlotSet.ALL.without(ownedSlots(shards));
        if (!missing.isEmpty() && shards.stream().allMatch(shard -> shard.ownedSlots() != null)) {
            throw new IOException(folder + " lacks a shard: none of its files has the slots " + missing
                    + ". To read only a part of the cluster, name one of " + paths());
        }
    }

    private void requireDisjoint(List<Lineage> shards, Progress progress) throws IOException {
        SlotSet taken = SlotSet.NONE;
        for (Lineage shard : shards) {
            SlotSet slots = shard.slots(stop, progress);
            if (slots.overlaps(taken)) {
                throw notOneCluster(shard.source().path() + " and another both have slot "
                        + slots.within(taken).stream().min().orElseThrow());
            }
            taken = taken.with(slots);
        }
    }

    private static SlotSet ownedSlots(List<Lineage> shards) {
        return shards.stream()
                .map(shard -> shard.ownedSlots() == null ? SlotSet.NONE : shard.ownedSlots())
                .reduce(SlotSet.NONE, SlotSet::with);
    }

    private IOException notOneCluster(String reason) {
        String kind = switch (copies.get(0).format()) {
            case RDB -> "RDB files";
            case AOF -> "AOFs";
            case CONSENSUS -> "members' folders";
        };
        return new IOException(folder + " holds several " + kind + ", which are not the shards of one cluster: "
                + reason + ". Name one of " + paths());
    }

    private List<Path> paths() {
        return copies.stream().map(Source::path).toList();
    }
}
