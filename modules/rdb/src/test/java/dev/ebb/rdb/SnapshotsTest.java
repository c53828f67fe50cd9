package dev.ebb.rdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.io.Disk;
import dev.ebb.base.time.Chore;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Workload;
import dev.ebb.rdb.format.BlockOutput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotsTest {
    private final TestStore node = new TestStore();
    private final List<String> heard = new ArrayList<>();

    @AfterEach
    void close() {
        node.close();
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void aFileHoldsTheDataOfItsCutWhateverIsWrittenMeanwhile(long seed) throws IOException {
        node.data.configure("rdbcompression " + Compression.values()[(int) seed % 3]);
        node.data.chargePerClockReading(400_000);
        Workload workload = new Workload(node.data, seed, 600, false);
        for (int round = 0; round < 3; round++) {
            workload.run(1500);
            Map<String, String> atCut = workload.expected();
            node.store.save(failure -> assertThat(failure).isNull());
            node.snapshots.startNext();
            for (int turn = 1; node.snapshots.isBusy(); turn++) {
                workload.run(20);
                if (turn % 7 == 0) {
                    workload.flushOrSwap();
                }
                node.turn();
            }
            assertThat(TestStore.contentsOf(node.disk)).isEqualTo(atCut);
        }
    }

    @Test
    void aSlowDiskStopsTheWalkAndThenHoldsWritersBack() throws IOException {
        for (int i = 0; i < 120; i++) {
            node.data.set("k" + i, "x".repeat(100_000));
        }
        Map<String, String> atCut = node.data.strings();
        node.store.save(failure -> {});
        assertThat(node.snapshots.run()).isEqualTo(Chore.IDLE);
        assertThat(node.data.keyspace.isCongested()).isFalse();

        node.data.fill(0, "k", 120, Database.NO_DEADLINE);
        assertThat(node.data.keyspace.isCongested()).isTrue();

        node.finishSnapshots();
        assertThat(node.data.keyspace.isCongested()).isFalse();
        assertThat(TestStore.contentsOf(node.disk)).isEqualTo(atCut);
    }

    @Test
    void jobsRunOneAtATimeInTheOrderAskedFor() {
        Job first = new Job("a");
        node.snapshots.request(first);
        node.snapshots.request(new Job("b"));
        node.snapshots.request(first);
        node.finishSnapshots();
        assertThat(heard).containsExactly("begin a", "end a null", "begin b", "end b null");
    }

    @Test
    void noCutIsMadeInsideATransaction() {
        node.snapshots.request(new Job("a"));
        node.data.keyspace.effects().beginUnit();
        node.snapshots.startNext();
        assertThat(heard).isEmpty();
        node.data.keyspace.effects().endUnit();
        node.snapshots.startNext();
        assertThat(heard).containsExactly("begin a");
    }

    @Test
    void aCancelledJobLeavesNoFileAndTheNextIsWhole() throws IOException {
        node.data.fill(0, "k", 2000, Database.NO_DEADLINE);
        node.data.chargePerClockReading(500_000);
        Job job = new Job("a");
        node.snapshots.request(job);
        node.turn();
        node.snapshots.cancel(job);
        node.save();
        assertThat(heard).containsExactly("begin a");
        assertThat(node.disk.list(Disk.ROOT)).containsExactly(TestStore.FILE);
        assertThat(TestStore.contentsOf(node.disk)).isEqualTo(node.data.strings());
    }

    @Test
    void aBlockLostToAnUncheckedFailureIsNeverPublishedAround() {
        RdbFileWriter file = new RdbFileWriter(
                node.disk, node.worker, new SnapshotFile(TestStore.FILE, Map.of(), true), Compression.YES);
        BlockOutput output = new BlockOutput(node.data.keyspace.buffers(), 1000, 1000);
        output.string("x".repeat(100));
        output.truncate(1);
        file.write(output.takeBlock());
        file.commit(() -> heard.add("done"));
        node.worker.runAll();
        assertThat(heard).containsExactly("done");
        assertThat(file.failure()).isNotNull();
        assertThat(node.disk.list(Disk.ROOT)).isEmpty();
    }

    @Test
    void anErrorAtTheCutFailsThatJobAlone() throws IOException {
        node.data.fill(0, "k", 10, Database.NO_DEADLINE);
        Deque<Error> errors = new ArrayDeque<>(List.of(new OutOfMemoryError("no heap")));
        node.snapshots.describeWith(header -> {
            if (!errors.isEmpty()) {
                throw errors.remove();
            }
        });

        assertThatThrownBy(node::save).hasMessageContaining("no heap");
        assertThat(node.disk.list(Disk.ROOT)).isEmpty();

        node.save();
        assertThat(TestStore.contentsOf(node.disk)).isEqualTo(node.data.strings());
    }

    private final class Job implements SnapshotJob {
        private final String name;

        Job(String name) {
            this.name = name;
        }

        @Override
        public SnapshotFile begin() {
            heard.add("begin " + name);
            return new SnapshotFile(Path.of(name), Map.of(), false);
        }

        @Override
        public void finished(IOException failure) {
            heard.add("end " + name + " " + failure);
        }
    }
}
