package dev.ebb.consensus.simulation;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.io.Disk;
import dev.ebb.base.io.WritableFile;
import dev.ebb.consensus.log.Mark;
import dev.ebb.consensus.log.SharedLog;
import dev.ebb.consensus.raft.Membership;
import dev.ebb.server.simulation.Timeline;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A machine's {@code consensus} folder. The log is kept in memory, and checkpoints are files that a member loads. */
final class ModelFolder {
    static final Path STAGED = Path.of("staged.rdb");

    private final Timeline time;
    private final Disk disk;

    private Membership membership = Membership.NO_LOG;
    private @Nullable ModelLog log;
    private boolean isLogDamaged;
    private boolean isCheckpointDamaged;
    private boolean hasSetAside;

    ModelFolder(Timeline time, Disk disk) {
        this.time = time;
        this.disk = disk;
    }

    Membership membership() {
        return membership;
    }

    @Nullable
    ModelLog log() {
        return log;
    }

    boolean isLogDamaged() {
        return isLogDamaged;
    }

    /** Whether it holds a member's log, with no damage that has yet to be found. */
    boolean isSound() {
        return membership == Membership.MEMBER && !isLogDamaged && !isCheckpointDamaged;
    }

    boolean hasSetAside() {
        return hasSetAside;
    }

    void create(Voters founders) {
        log = new ModelLog(founders);
        membership = founders.current().isEmpty() ? Membership.JOINING : Membership.MEMBER;
    }

    void finishJoining() {
        membership = Membership.MEMBER;
    }

    /** Of the entries that were not synced, any first part survives the process. */
    void loseUnsynced() {
        if (log != null) {
            log.dropAfter(log.syncedIndex() + time.below((int) (log.lastIndex() - log.syncedIndex()) + 1));
            log.noteSynced(log.lastIndex());
        }
    }

    void wipe() {
        log = null;
        membership = Membership.NO_LOG;
        isLogDamaged = false;
        isCheckpointDamaged = false;
    }

    void setAside() {
        wipe();
        hasSetAside = true;
    }

    void damageLog() {
        isLogDamaged = log != null;
    }

    /** Changes the bytes of the checkpoint's file, if there is one. */
    void damageCheckpoint(Consumer<byte[]> damage) throws IOException {
        if (log != null && log.base() != null) {
            byte[] bytes = log.base().bytes().clone();
            damage.accept(bytes);
            write(log.base().checkpoint().file(), bytes);
            isCheckpointDamaged = true;
        }
    }

    /** The model knows of the damage that it has done. Any other is the member's fault, such as a missing sync. */
    boolean isCheckpointDamaged() {
        if (!isCheckpointDamaged && log != null && log.base() != null) {
            assertThat(read(log.base().checkpoint().file()))
                    .as("checkpoint: the file that was published")
                    .isEqualTo(log.base().bytes());
        }
        return isCheckpointDamaged;
    }

    /** Makes a snapshot that the member has written the checkpoint. */
    void publish(Path snapshot, Mark mark) throws IOException {
        byte[] bytes = read(snapshot);
        Path file = Path.of("snapshot." + mark.term() + "_" + mark.index());
        disk.publish(snapshot, file);
        adopt(new ModelLog.Base(
                new SharedLog.Checkpoint(file, bytes.length, mark.term(), mark.index()),
                requireNonNull(log).votersAt(mark.index()),
                bytes));
    }

    /** Stores a checkpoint that the leader has sent. */
    void install(ModelLog.Base base) throws IOException {
        write(base.checkpoint().file(), base.bytes());
        adopt(base);
    }

    private void adopt(ModelLog.Base newer) throws IOException {
        ModelLog.Base older = requireNonNull(log).base();
        log.rebase(newer);
        isCheckpointDamaged = false;
        if (older != null) {
            disk.delete(older.checkpoint().file());
        }
    }

    private void write(Path file, byte[] bytes) throws IOException {
        try (WritableFile out = disk.create(file)) {
            out.write(bytes, 0, bytes.length);
            out.sync();
        }
        disk.syncFolder(Disk.ROOT);
    }

    private byte[] read(Path file) {
        try (InputStream in = disk.read(file)) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new AssertionError("checkpoint: " + disk.describe(file) + " is missing", e);
        }
    }
}
