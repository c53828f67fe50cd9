package dev.ebb.tools.sources;

import dev.ebb.aof.format.AofFolder;
import dev.ebb.aof.format.HistoryFiles;
import dev.ebb.aof.format.KeptGeneration;
import dev.ebb.aof.format.Succession;
import dev.ebb.server.offline.OfflineStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An AOF together with the earlier generations that {@code aof-keep-history} has kept. Each generation has a base of its
 * own, so a moment is restored from one generation, and damage in another is no obstacle.
 *
 * <p>During a rewrite, a server writes each batch to both generations. The earlier one is read only up to the next
 * base's cut, so that each command is met once.
 */
public final class AofHistory {
    private static final String MANIFEST = ".manifest";

    /**
     * @param reachesCut whether it holds every change up to the moment at which it was replaced
     * @param isContinued whether the next generation begins with exactly the data with which this one ends
     * @param bytes on disk
     */
    public record Generation(
            Source source, Succession succession, boolean reachesCut, boolean isContinued, long bytes) {
        /** When the next generation's base was cut. */
        public Instant replacedAt() {
            return Instant.ofEpochMilli(succession.cutMs());
        }

        /** The latest moment at which the server is known to have held the data that this generation ends with. */
        public Instant knownUntil(Instant lastChange) {
            long knownMs = reachesCut ? succession.cutMs() : succession.stopMs();
            return Instant.ofEpochMilli(Math.max(knownMs, lastChange.toEpochMilli()));
        }
    }

    /**
     * What to replay for a stop point.
     *
     * @param flushesBefore the number of flushes in the generations before the source
     * @param kept the generation that it ends with, or null for the live one
     */
    record Reach(
            Source source, long flushesBefore, @Nullable Generation kept) {
        /** Refuses a moment after the end of a generation's log, and before the next one's base. */
        void requireNoGapAt(Instant moment, Instant lastChange, boolean isTorn) throws IOException {
            if (kept == null) {
                return;
            }
            Instant end = isTorn ? lastChange : kept.knownUntil(lastChange);
            if (moment.isAfter(end)) {
                throw new IOException("the AOF's history has a gap from " + end + " to " + kept.replacedAt()
                        + ", so it can't show the data as of " + moment + ". Give --until one of those two times");
            }
        }
    }

    private final Source live;
    private final List<Generation> earlier;

    private AofHistory(Source live, List<Generation> earlier) {
        this.live = live;
        this.earlier = earlier;
    }

    /** Any source but an AOF with a manifest has no earlier generations. */
    public static AofHistory of(Source live) throws IOException {
        String name = String.valueOf(live.entry().getFileName());
        if (live.format() != Source.Format.AOF || live.fault() != null || !name.endsWith(MANIFEST)) {
            return new AofHistory(live, List.of());
        }
        String folderName = Objects.toString(live.entry().getParent(), "");
        HistoryFiles files =
                new AofFolder(live.disk(), folderName, name.substring(0, name.length() - MANIFEST.length())).history();
        // A running server may have replaced the live files too, since they were listed.
        List<KeptGeneration> kept = files.all().stream()
                .takeWhile(each -> Collections.disjoint(each.files(), live.files()))
                .filter(files::isWhole)
                .toList();
        List<Generation> earlier = new ArrayList<>();
        for (int i = 0; i < kept.size(); i++) {
            KeptGeneration each = kept.get(i);
            boolean isContinued =
                    files.leadsTo(each, i + 1 < kept.size() ? kept.get(i + 1).files() : live.files());
            Map<Path, Long> cuts =
                    isContinued ? Map.of(each.lastFile(), each.succession().cutBytes()) : Map.of();
            Source source = new Source(Source.Format.AOF, live.folder(), each.listing(), each.files(), null, cuts);
            earlier.add(new Generation(
                    source, each.succession(), files.reachesCut(each), isContinued, files.bytesOf(each)));
        }
        return new AofHistory(live, earlier);
    }

    /** Oldest first, and without the live one. */
    public List<Generation> earlier() {
        return earlier;
    }

    boolean keeps(Path file) {
        return earlier.stream()
                .map(Generation::source)
                .anyMatch(kept -> kept.entry().equals(file) || kept.files().contains(file));
    }

    Reach reach(StopPoint stop, Progress progress) throws IOException {
        return stop.isFlush() ? reachFlush(stop.beforeFlush(), progress) : reachMoment(stop.until());
    }

    /** Flushes are numbered through all generations, from the oldest. */
    private Reach reachFlush(long number, Progress progress) throws IOException {
        long flushes = 0;
        for (Generation generation : earlier) {
            long own = flushesIn(generation.source(), progress);
            if (number <= flushes + own) {
                return new Reach(generation.source(), flushes, generation);
            }
            flushes += own;
        }
        return new Reach(live, flushes, null);
    }

    /** Counts as far as the files are sound, as {@code inspect} does. */
    private static long flushesIn(Source generation, Progress progress) throws IOException {
        try (OfflineStore store = new OfflineStore(generation.disk())) {
            Replay replay = new Replay(store, generation, StopPoint.END);
            try {
                replay.run("Reading " + generation.path(), progress);
            } catch (IOException e) {
                if (!Replay.isVerdict(e)) {
                    throw e;
                }
            }
            return replay.flushCount();
        }
    }

    /** It searches from the newest, so if the clock was set back, a time that occurred twice means the later occurrence. */
    private Reach reachMoment(Instant moment) {
        int first = earlier.size();
        while (first > 0 && covers(earlier.get(first - 1), moment)) {
            first--;
        }
        Source source = sourceAt(first);
        int last = first;
        // The millisecond of a cut can have commands on both sides of it.
        while (last < earlier.size()
                && earlier.get(last).isContinued()
                && earlier.get(last).replacedAt().equals(moment)) {
            last++;
            source = followedBy(source, sourceAt(last));
        }
        return new Reach(source, 0, last < earlier.size() ? earlier.get(last) : null);
    }

    private static boolean covers(Generation generation, Instant moment) {
        return generation.reachesCut()
                ? !moment.isAfter(generation.replacedAt())
                : moment.isBefore(generation.replacedAt());
    }

    private Source sourceAt(int index) {
        return index < earlier.size() ? earlier.get(index).source() : live;
    }

    /** Joins two generations into one log. The second's base is left out, since it equals the data at the first's end. */
    private static Source followedBy(Source first, Source second) {
        List<Path> files = Stream.concat(
                        first.files().stream(), second.files().stream().skip(1))
                .toList();
        Map<Path, Long> cuts = new HashMap<>(first.cuts());
        cuts.putAll(second.cuts());
        return new Source(Source.Format.AOF, first.folder(), first.entry(), files, null, cuts);
    }
}
