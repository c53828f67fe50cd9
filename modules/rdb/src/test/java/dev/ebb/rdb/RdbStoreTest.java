package dev.ebb.rdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.io.Disk;
import dev.ebb.keyspace.Database;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RdbStoreTest {
    private final TestStore node = new TestStore();

    @AfterEach
    void close() {
        node.close();
    }

    @Test
    void aRuleNeedsBothItsSecondsAndItsChanges() {
        node.data.configure("save 100 1 10 3");
        node.data.fill(0, "k", 2, Database.NO_DEADLINE);
        assertThat(savesAfter(10_000)).isFalse();
        node.data.set("third", "v");
        assertThat(savesAfter(0)).isTrue();

        node.data.set("k", "v");
        assertThat(savesAfter(99_999)).isFalse();
        assertThat(savesAfter(1)).isTrue();
        assertThat(savesAfter(1_000_000)).isFalse();
        assertThat(node.info("rdb_saves")).isEqualTo("2");
    }

    @Test
    void anEmptyRuleNeverSaves() {
        node.data.configure("save \"\"");
        node.data.set("k", "v");
        assertThat(savesAfter(10_000_000)).isFalse();
    }

    @Test
    void changesAfterTheCutStayUnsaved() {
        node.data.set("before", "v");
        node.store.save(failure -> {});
        node.snapshots.startNext();
        node.data.set("after", "v");
        assertThat(node.info("rdb_bgsave_in_progress")).isEqualTo("1");
        node.finishSnapshots();
        assertThat(node.info("rdb_changes_since_last_save")).isEqualTo("1");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSaveAskedForDuringAnotherHoldsTheLaterWrites(boolean afresh) throws IOException {
        List<IOException> outcomes = new ArrayList<>();
        node.store.save(outcomes::add);
        node.snapshots.startNext();
        node.data.set("late", "v");
        if (afresh) {
            node.store.saveAfresh(outcomes::add);
        } else {
            node.store.save(outcomes::add);
        }
        node.finishSnapshots();
        assertThat(outcomes).hasSize(2).containsOnlyNulls();
        assertThat(node.info("rdb_saves")).isEqualTo(afresh ? "1" : "2");
        assertThat(TestStore.contentsOf(node.disk)).containsOnlyKeys("0/late");
    }

    @Test
    void aDiskThatFillsAtAnyByteKeepsTheOldFileAndNoOther() throws IOException {
        node.data.set("k", "old");
        node.save();
        byte[] old = node.disk.bytesOf(TestStore.FILE);
        node.data.set("k", "new");
        for (int room = 0; room < old.length; room++) {
            node.disk.leaveRoomFor(room);
            assertThatThrownBy(node::save).hasMessage("No space left on device");
            assertThat(node.disk.list(Disk.ROOT)).containsExactly(TestStore.FILE);
            assertThat(node.disk.bytesOf(TestStore.FILE)).isEqualTo(old);
        }
    }

    @Test
    void aFailedSaveStopsWritesUntilARetrySucceeds() {
        node.data.configure("save 1 1");
        node.data.set("k", "v");
        node.disk.failSyncs(true);
        assertThat(savesAfter(1000)).isTrue();
        assertThat(node.disk.list(Disk.ROOT)).isEmpty();
        assertThat(node.info("rdb_last_bgsave_status")).isEqualTo("err");
        assertThat(node.store.refusesWrites()).isTrue();

        node.disk.failSyncs(false);
        assertThat(savesAfter(4999)).isFalse();
        assertThat(savesAfter(1)).isTrue();
        assertThat(node.store.refusesWrites()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"save \"\"", "stop-writes-on-bgsave-error no"})
    void writesCanBeLetThroughAfterAFailedSave(String line) {
        node.disk.failSyncs(true);
        assertThatThrownBy(node::save).hasMessage("Input/output error");
        node.data.configure(line);
        assertThat(node.store.refusesWrites()).isFalse();
    }

    @Test
    void aGuardedSaveIsPublishedOnceItIsClearedAndHoldsItsCut() throws IOException {
        TestGuard guard = new TestGuard();
        node.store.guardWith(guard);
        node.data.set("before", "v");
        node.store.save(failure -> {});
        takeManyTurns();
        node.data.set("after", "v");
        assertThat(node.disk.exists(TestStore.FILE)).isFalse();

        guard.isCleared = true;
        node.finishSnapshots();

        assertThat(TestStore.contentsOf(node.disk)).containsOnlyKeys("0/before");
    }

    @Test
    void aSaveThatIsWithheldKeepsTheOldFileAndStopsNoWrites() throws IOException {
        node.data.set("old", "v");
        node.save();
        TestGuard guard = new TestGuard();
        node.store.guardWith(guard);
        node.data.set("undone", "v");
        List<IOException> outcomes = new ArrayList<>();
        node.store.save(outcomes::add);
        takeManyTurns();

        guard.obstacle = "the write was undone";
        node.finishSnapshots();

        assertThat(outcomes).singleElement().isInstanceOf(WithheldException.class);
        assertThat(node.disk.list(Disk.ROOT)).containsExactly(TestStore.FILE);
        assertThat(TestStore.contentsOf(node.disk)).containsOnlyKeys("0/old");
        assertThat(node.info("rdb_last_bgsave_status")).isEqualTo("err");
        assertThat(node.store.refusesWrites()).isFalse();
    }

    @Test
    void rulesWaitWhileTheGuardSeesAnObstacle() {
        TestGuard guard = new TestGuard();
        guard.isCleared = true;
        guard.obstacle = "there is no data yet";
        node.store.guardWith(guard);
        node.data.configure("save 1 1");
        node.data.set("k", "v");

        assertThat(savesAfter(1000)).isFalse();
        guard.obstacle = null;
        assertThat(savesAfter(0)).isTrue();
    }

    @Test
    void aPowerCutLeavesTheOldFileUntilTheSaveIsReportedAndTheNewOneAfter() throws IOException {
        boolean reported = false;
        for (int turns = 0; !reported; turns++) {
            try (TestStore crashing = new TestStore()) {
                crashing.data.set("k", "old");
                crashing.save();
                Map<String, String> old = crashing.data.strings();
                crashing.data.fill(0, "k".repeat(500), 600, Database.NO_DEADLINE);
                crashing.store.save(failure -> {});
                for (int i = 0; i < turns; i++) {
                    crashing.turn();
                }
                reported = !crashing.store.isSaving();
                crashing.disk.cutPower();
                assertThat(TestStore.contentsOf(crashing.disk)).isEqualTo(reported ? crashing.data.strings() : old);
            }
        }
    }

    @Test
    void aTemporaryFileLeftByACrashIsReplaced() throws IOException {
        node.disk.put(Path.of("temp-dump.rdb"), new byte[100]);
        node.data.set("k", "v");
        node.save();
        assertThat(node.disk.list(Disk.ROOT)).containsExactly(TestStore.FILE);
        assertThat(TestStore.contentsOf(node.disk)).containsOnlyKeys("0/k");
    }

    private boolean savesAfter(long millis) {
        node.data.advance(millis);
        node.store.run();
        boolean saving = node.store.isSaving();
        node.finishSnapshots();
        return saving;
    }

    /** Enough turns for a save of a few keys, were it not held back. */
    private void takeManyTurns() {
        for (int turn = 0; turn < 100; turn++) {
            node.snapshots.run();
            node.worker.runAll();
        }
    }

    private static final class TestGuard implements SaveGuard {
        private String obstacle;
        private boolean isCleared;

        @Override
        public String obstacle() {
            return obstacle;
        }

        @Override
        public Clearance atCut() {
            return () -> {
                if (obstacle != null) {
                    throw new WithheldException(obstacle);
                }
                return isCleared;
            };
        }
    }
}
