package dev.ebb.tools.inspect;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.io.Worker;
import dev.ebb.client.Deployment;
import dev.ebb.client.Remote;
import dev.ebb.keyspace.Value;
import dev.ebb.rdb.SnapshotTime;
import dev.ebb.rdb.format.UnsupportedDataException;
import dev.ebb.resp.Reply;
import dev.ebb.server.offline.OfflineStore;
import dev.ebb.sharding.backups.OfflineShard;
import dev.ebb.tools.inspect.Inspection.Kind;
import dev.ebb.tools.inspect.Inspection.LogFindings;
import dev.ebb.tools.inspect.Inspection.Status;
import dev.ebb.tools.inspect.Inspection.Verdict;
import dev.ebb.tools.sources.ClusterFiles;
import dev.ebb.tools.sources.KeyVisitor;
import dev.ebb.tools.sources.Progress;
import dev.ebb.tools.sources.RdbScan;
import dev.ebb.tools.sources.Replay;
import dev.ebb.tools.sources.ServerKeys;
import dev.ebb.tools.sources.Source;
import dev.ebb.tools.sources.Sources;
import dev.ebb.tools.sources.StopPoint;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads files or a running server, and changes nothing. A method throws only if it can't tell whether the data is sound. */
public final class Inspector {
    /** @param total of all the sources, if they are several shards of a cluster; or else null */
    public record Findings(
            List<Inspection> sources, @Nullable KeyCensus total) {
        public Status worst() {
            return Collections.max(sources.stream().map(Inspection::status).toList());
        }
    }

    private final long nowMs = System.currentTimeMillis();
    private final Progress progress;

    public Inspector(Progress progress) {
        this.progress = progress;
    }

    /** @param key whose changes are to be listed, in which case only logs are read; or null */
    public Findings inspect(Path path, @Nullable Slice key) throws IOException {
        List<Source> sources = sourcesAt(path).stream()
                .filter(source -> key == null || source.format() != Source.Format.RDB)
                .toList();
        if (sources.isEmpty()) {
            throw new IOException("there is no log at " + path + ", and an RDB file has no history of a key");
        }
        boolean mayBeShards = sources.size() > 1
                && sources.stream().map(Source::format).distinct().count() == 1;
        KeyCensus total = mayBeShards ? new KeyCensus(nowMs, null) : null;
        List<Inspection> inspections = new ArrayList<>();
        for (Source source : sources) {
            inspections.add(inspect(source, new KeyCensus(nowMs, total), key));
        }
        boolean areShards = KeyCensus.shareNoSlot(
                inspections.stream().map(Inspection::census).toList());
        return new Findings(inspections, areShards ? total : null);
    }

    public Inspection inspect(Source source) throws IOException {
        return inspect(source, new KeyCensus(nowMs, null), null);
    }

    /** A whole cluster is one source. */
    public Findings inspect(Remote remote) throws IOException {
        ServerCensus server = new ServerCensus(new KeyCensus(nowMs, null));
        new ServerKeys(remote).forEachKey(server, progress);
        Inspection inspection = new Inspection(
                remote.toString(),
                Kind.SERVER,
                null,
                server.verdict(),
                Instant.ofEpochMilli(nowMs),
                Instant.now(),
                null,
                server.census,
                librariesOf(remote),
                LogFindings.NONE);
        return new Findings(List.of(inspection), null);
    }

    static Verdict verdictOn(Worker.Task loading) throws IOException {
        try {
            loading.run();
            return Verdict.of(null);
        } catch (IOException e) {
            if (!Replay.isVerdict(e)) {
                throw e;
            }
            return Verdict.of(e);
        }
    }

    private Inspection inspect(Source source, KeyCensus census, @Nullable Slice key) throws IOException {
        return switch (source.format()) {
            case RDB -> inspectRdb(source, census);
            case AOF -> new LogInspector(source, census, key, progress).inspectAof();
            case CONSENSUS -> new LogInspector(source, census, key, progress).inspectMember();
        };
    }

    /** Nodes' folders that make no whole cluster are still verified, each by itself. */
    private List<Source> sourcesAt(Path path) throws IOException {
        List<Path> nodes = Sources.nodeFoldersIn(path);
        if (nodes.isEmpty()) {
            return Sources.at(path);
        }
        try {
            return ClusterFiles.ofNodeFolders(path, nodes, StopPoint.END).oneCopyOfEachShard(progress);
        } catch (IOException e) {
            progress.warn("each node's files are shown by themselves, because " + e.getMessage());
            List<Source> all = new ArrayList<>();
            for (Path node : nodes) {
                all.addAll(Sources.at(node));
            }
            return all;
        }
    }

    private Inspection inspectRdb(Source source, KeyCensus census) throws IOException {
        try (OfflineStore store = new OfflineStore(source.disk())) {
            RdbScan scan = new RdbScan(
                    store, source.disk(), source.entry(), (database, value) -> census.count(database.index(), value));
            OfflineShard shard = new OfflineShard(store);
            String step = "Reading " + source.path();
            Verdict verdict = verdictOn(() -> {
                scan.run(step, progress);
                shard.state().readFrom(scan.header());
            });
            // A fault in the middle of a value leaves its first part behind, which counts as loaded.
            census.countAll(store.keyspace(), Progress.UNSEEN);
            Instant time = SnapshotTime.read(scan.header());
            return new Inspection(
                    source.path().toString(),
                    Kind.RDB,
                    scan.totalBytes(),
                    verdict,
                    time,
                    time,
                    shard.record(),
                    census,
                    store.keyspace().libraries().sources().size(),
                    LogFindings.NONE);
        }
    }

    private static @Nullable Integer librariesOf(Remote remote) throws IOException {
        try (Deployment deployment = remote.open()) {
            Reply libraries = deployment.entry().ask("FUNCTION", "LIST");
            return libraries instanceof Reply.Failure ? null : libraries.items().size();
        }
    }

    /** Counts a server's keys, and goes on past those that Ebb can't decode. */
    private static final class ServerCensus implements KeyVisitor {
        private final KeyCensus census;
        private @Nullable String firstProblem;
        private long unsupportedKeys;

        ServerCensus(KeyCensus census) {
            this.census = census;
        }

        @Override
        public void visit(int database, Value value) {
            census.count(database, value);
        }

        @Override
        public void visitUnsupported(int database, Slice key, UnsupportedDataException problem) {
            firstProblem = firstProblem == null ? problem.getMessage() : firstProblem;
            unsupportedKeys++;
        }

        Verdict verdict() {
            return unsupportedKeys == 0
                    ? Verdict.of(null)
                    : new Verdict(
                            Status.UNSUPPORTED,
                            firstProblem + ". Such keys are left out: " + unsupportedKeys + " in all");
        }
    }
}
