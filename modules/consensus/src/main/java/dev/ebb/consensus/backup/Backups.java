package dev.ebb.consensus.backup;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.consensus.setup.AbsentFeatures;
import dev.ebb.keyspace.Extensions;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.rdb.RdbStore;
import dev.ebb.rdb.SaveGuard;
import dev.ebb.rdb.WithheldException;
import dev.ebb.replication.primary.ReplicaCapabilities;
import dev.ebb.replication.setup.SyncFiles;
import dev.ebb.server.clients.Connection;
import dev.ebb.server.clients.ReplyGate;
import dev.ebb.server.engine.Engine;
import dev.ebb.server.lifecycle.Shutdown;
import dev.ebb.server.plugin.DurabilityCommand;
import dev.ebb.server.replication.Introductions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A member's two ways of making a backup: its own RDB file, and the snapshot that {@code redis-cli --rdb} fetches. */
public final class Backups implements Extensions.Copies, AutoCloseable {
    private final List<BackupTransfer> transfers = new ArrayList<>();
    private final Introductions introductions = new Introductions();
    private final RdbStore rdb;
    private final SyncFiles files;
    private final Clock clock;
    private final Extensions extensions;
    private final SaveGuard guard;
    private final Directive<?> timeoutSeconds;

    /** @param hasData whether this member leads, or holds the group's data and nothing that may be undone */
    public Backups(Engine engine, ReplyGate gate, BooleanSupplier hasData, Directives directives) {
        rdb = engine.rdb();
        files = engine.syncFiles();
        clock = engine.keyspace().clock();
        guard = new CommitGuard(gate, hasData);
        timeoutSeconds = requireNonNull(directives.find("repl-timeout"));
        extensions = engine.keyspace().extensions();
        extensions.consult(this);
        rdb.guardWith(guard);
        DurabilityCommand.REPLCONF.addTo(engine.table(), introductions::replconf);
        DurabilityCommand.SYNC.addTo(engine.table(), this::sync);
    }

    /** Removes what a crash has left of a transfer. */
    public void start() {
        files.deleteStale();
    }

    /** Runs every turn. */
    public void advance() {
        if (!transfers.isEmpty()) {
            long timeoutMs = (Integer) timeoutSeconds.get() * 1000L;
            transfers.forEach(transfer -> transfer.advance(timeoutMs));
            transfers.removeIf(BackupTransfer::isOver);
        }
    }

    /** The last step of a shutdown. The log has every write, so a save that is withheld is no reason to stay up. */
    public void saveAtShutdown(Set<Shutdown.Option> options, Consumer<@Nullable IOException> done) {
        if (!Shutdown.wantsSave(options, rdb.hasRules())) {
            done.accept(null);
            return;
        }
        rdb.saveAfresh(failure -> {
            if (!(failure instanceof WithheldException)) {
                done.accept(failure);
            } else if (guard.obstacle() == null) {
                // The save was withheld because this node lost the lead. Its writes have all committed since, so a
                // second save can succeed.
                saveAtShutdown(options, done);
            } else {
                done.accept(null);
            }
        });
    }

    @Override
    public @Nullable String findOneLacking(Extension extension) {
        return transfers.isEmpty()
                ? null
                : toolsLacking(extension)
                        .findFirst()
                        .map(ReplicaCapabilities::title)
                        .orElse(null);
    }

    @Override
    public List<String> listLacking(Extension extension) {
        return toolsLacking(extension).map(ReplicaCapabilities::toString).toList();
    }

    @Override
    public void close() {
        transfers.forEach(BackupTransfer::end);
    }

    private Stream<ReplicaCapabilities> toolsLacking(Extension extension) {
        return transfers.stream().map(BackupTransfer::tool).filter(tool -> !tool.canHold(extension));
    }

    private void sync(Call call) {
        ReplicaCapabilities tool = introductions.capabilitiesOf(call.session());
        if (!tool.wantsSnapshotOnly()) {
            throw AbsentFeatures.streamRefusal("SYNC");
        }
        if (!(call.session().peer() instanceof Connection connection) || connection.hasUnsentReplies()) {
            throw Errors.of("SYNC and PSYNC are invalid with pending output");
        }
        BackupTransfer transfer = new BackupTransfer(connection, tool, extensions, files, guard, clock);
        transfers.add(transfer);
        files.snapshots().request(transfer);
    }
}
