package dev.ebb.rdb;

import dev.ebb.base.io.Disk;
import dev.ebb.base.io.Worker;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.time.Chore;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.snapshot.Snapshot;
import dev.ebb.keyspace.snapshot.SnapshotSink;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.rdb.codec.Dialect;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes snapshots to files, one at a time, in the order that they were asked for. */
public final class Snapshots implements Chore {
    private final Keyspace keyspace;
    private final Disk disk;
    private final Worker worker;
    private final SnapshotLimits limits;
    private final Directive<Compression> compression;
    private final Directive<FileDialect> fileDialect;
    private final Set<SnapshotJob> waiting = new LinkedHashSet<>();
    private final List<Consumer<Map<String, String>>> describers = new ArrayList<>();
    private @Nullable Run running;

    /** A snapshot for a sink that is no file. */
    private @Nullable Snapshot streamed;

    public Snapshots(Keyspace keyspace, Disk disk, Worker worker, Directives directives) {
        this.keyspace = keyspace;
        this.disk = disk;
        this.worker = worker;
        limits = SnapshotLimits.of(directives);
        compression = directives.choice(
                "rdbcompression",
                Compression.YES,
                "`yes` compresses long strings in snapshots with LZF. `lz4` puts the whole RDB file in an LZ4 frame, which Redis loads only after `lz4 -d`.");
        fileDialect = directives.choice(
                "rdb-dialect",
                FileDialect.REDIS,
                "Whether snapshots store the deadlines of hash fields in Redis's format or in Valkey's. Each of those servers loads only its own format.");
    }

    /** Adds fields to the header of every snapshot. It is called at the cut, after the job's {@code begin}. */
    public void describeWith(Consumer<Map<String, String>> describer) {
        describers.add(describer);
    }

    /** Queues a job, unless it is waiting already. It starts at the next {@link #startNext()}, or turn, that it can. */
    public void request(SnapshotJob job) {
        waiting.add(job);
    }

    /** Drops a job without calling it back. Its file is not published, unless that is already under way. */
    public void cancel(SnapshotJob job) {
        waiting.remove(job);
        if (running != null && job.equals(running.job)) {
            running.job = null;
            running.abandon();
        }
    }

    public Compression compression() {
        return compression.get();
    }

    public boolean isBusy() {
        return running != null || streamed != null || !waiting.isEmpty();
    }

    /**
     * Makes a cut for the caller's own sink. No other snapshot may be {@linkplain #isBusy running or waiting}. This chore
     * advances it to its end, even after the caller has abandoned it.
     */
    public Snapshot streamTo(SnapshotSink sink) {
        streamed = new Snapshot(keyspace, sink, limits.keysPerStep());
        return streamed;
    }

    /** Makes the next job's cut, if none is running and no transaction is open. */
    public void startNext() {
        if (running != null
                || streamed != null
                || waiting.isEmpty()
                || keyspace.effects().isInUnit()) {
            return;
        }
        SnapshotJob job = waiting.iterator().next();
        waiting.remove(job);
        keyspace.effects().cut();
        try {
            running = new Run(job, job.begin());
        } catch (IOException | RuntimeException | Error e) {
            job.finished(asIoFailure(e));
        }
    }

    @Override
    public long run() {
        if (streamed != null) {
            return advance(streamed);
        }
        startNext();
        if (running == null) {
            return waiting.isEmpty() ? IDLE : AT_ONCE;
        }
        return running.advance();
    }

    private long advance(Snapshot snapshot) {
        if (snapshot.awaitsRoom()) {
            // Whatever makes room in the sink causes a turn.
            return IDLE;
        }
        if (snapshot.advance(keyspace.clock().slice())) {
            streamed = null;
        }
        return AT_ONCE;
    }

    /** Valkey loads no file with an extension, so {@code rdb-dialect} has no say in one. */
    private Dialect dialectFor(SnapshotJob job) {
        Set<Extension> extensions = keyspace.extensions().held();
        if (!extensions.isEmpty()) {
            return job.extendedDialect(Dialect.stating(extensions));
        }
        return keyspace.hasFieldDeadlines() ? job.dialect(fileDialect.get().dialect()) : Dialect.COMMON;
    }

    private static IOException asIoFailure(Throwable thrown) {
        return thrown instanceof IOException failure ? failure : new IOException(thrown);
    }

    /**
     * One snapshot, from its cut until the worker has published or removed its file. The constructor touches no file and
     * makes the cut last, so there is nothing to undo if it throws.
     */
    private final class Run {
        private final RdbFileWriter file;
        private final RdbEncoder encoder;
        private final Snapshot snapshot;
        private @Nullable SnapshotJob job;
        private @Nullable IOException failure;
        private boolean abandoned;
        private boolean walked;
        private boolean ended;

        Run(SnapshotJob job, SnapshotFile target) {
            this.job = job;
            Map<String, String> aux = new LinkedHashMap<>();
            SnapshotTime.writeTo(aux, keyspace.clock().nowMs());
            describers.forEach(describer -> describer.accept(aux));
            aux.putAll(target.aux());
            file = new RdbFileWriter(disk, worker, target, job.compression(compression.get()));
            encoder = new RdbEncoder(keyspace, file, limits, dialectFor(job), aux);
            encoder.writeLibraries(keyspace.libraries().sources());
            snapshot = new Snapshot(keyspace, encoder, limits.keysPerStep());
        }

        void abandon() {
            abandoned = true;
            snapshot.abandon();
            encoder.discard();
        }

        long advance() {
            if (ended) {
                return IDLE;
            }
            failOn(file.failure());
            if (job != null && !abandoned && file.readableBytes() > 0) {
                job.grewTo(file.readableBytes());
            }
            if (!walked) {
                walked = snapshot.advance(keyspace.clock().slice());
                failOn(snapshot.failure());
            }
            if (!walked) {
                // With the queue full, the worker's next completion wakes the loop.
                return abandoned || encoder.hasRoom() ? AT_ONCE : IDLE;
            }
            if (!abandoned && isHeldBack()) {
                return IDLE;
            }
            ended = true;
            if (!abandoned) {
                commit();
            }
            if (abandoned) {
                file.discard(this::finish);
            }
            return AT_ONCE;
        }

        private boolean isHeldBack() {
            try {
                return job != null && !job.mayPublish();
            } catch (IOException e) {
                failOn(e);
                return false;
            }
        }

        private void commit() {
            try {
                encoder.end();
                file.commit(this::finish);
            } catch (RuntimeException | Error e) {
                failOn(e);
            }
        }

        private void failOn(@Nullable Throwable cause) {
            if (cause != null && failure == null) {
                failure = asIoFailure(cause);
                abandon();
            }
        }

        private void finish() {
            running = null;
            if (job != null) {
                job.finished(failure != null ? failure : file.failure());
            }
        }
    }
}
