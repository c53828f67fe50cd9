package dev.ebb.rdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.io.Disk;
import dev.ebb.base.io.MemoryDisk;
import dev.ebb.base.settings.Thresholds;
import dev.ebb.base.stats.Section;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Scope;
import dev.ebb.keyspace.Workload;
import dev.ebb.keyspace.hashes.HashValue;
import dev.ebb.keyspace.lists.End;
import dev.ebb.keyspace.lists.ListValue;
import dev.ebb.keyspace.streams.EntryCursor;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.rdb.codec.Destination;
import dev.ebb.rdb.format.Lzf;
import dev.ebb.rdb.format.RdbOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotMemoryTest {
    private static final int MIB = 1 << 20;
    private static final Slice LIST = Slice.of("list");

    private final TestStore node = new TestStore();
    private final List<IOException> outcomes = new ArrayList<>();

    @AfterEach
    void close() {
        node.close();
    }

    @ParameterizedTest
    @CsvSource({"20000, 1000", "1, 20000000"})
    void aBigValueThatChangesWithoutWaitingPassesThroughASmallQueue(int count, int elementBytes) throws IOException {
        Slice element = Slice.of("x".repeat(elementBytes));
        ListValue list =
                new Destination(database(node), LIST, Database.NO_DEADLINE, KeyEvent.QUIET).create(ListValue.TYPE);
        for (int i = 0; i < count; i++) {
            list.push(End.RIGHT, element);
        }
        node.data.endCommand();
        startSave();

        ((ListValue) database(node).edit(LIST, KeyEvent.QUIET)).push(End.LEFT, Slice.of("new"));
        node.data.endCommand();
        node.finishSnapshots();

        assertThat(outcomes).containsExactly((IOException) null);
        assertThat(peakBufferBytes()).isBetween(1L, 3L * MIB);
        assertThat(queuedBytes(node)).isZero();
        try (TestStore restarted = new TestStore(node.disk)) {
            restarted.load();
            ListValue loaded = (ListValue) database(restarted).inspect(LIST);
            assertThat(loaded.size()).isEqualTo(count);
            assertThat(loaded.cursorAt(count - 1).element().equals(element)).isTrue();
            assertThat(queuedBytes(restarted)).isZero();
        }
    }

    @Test
    void aCommandThatChangesManyValuesWaitsForTheDiskAtTheBound() throws IOException {
        for (int i = 0; i < 300; i++) {
            node.data.set("k" + i, "x".repeat(100_000));
        }
        startSave();

        node.data.fill(0, "k", 300, Database.NO_DEADLINE);
        node.finishSnapshots();

        assertThat(peakBufferBytes()).isBetween(16L * MIB, 17L * MIB);
        assertThat(TestStore.contentsOf(node.disk).values()).hasSize(300).allMatch(value -> value.length() > 100_000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFailedAllocationKeepsTheOldFileAndSparesTheWriter(boolean isMetByWriter) throws IOException {
        node.data.set("k", "old");
        node.save();
        byte[] old = node.disk.bytesOf(TestStore.FILE);
        node.data.set("big", "x".repeat(4 * MIB));
        startSave();

        node.data.failAllocations(true);
        if (isMetByWriter) {
            ((StringValue) database(node).edit(Slice.of("big"), KeyEvent.QUIET)).write(0, Slice.of("new"));
            node.data.endCommand();
        }
        node.finishSnapshots();
        node.data.failAllocations(false);

        assertThat(outcomes.get(0)).hasCauseInstanceOf(MemoryExhaustedException.class);
        assertThat(node.disk.list(Disk.ROOT)).containsExactly(TestStore.FILE);
        assertThat(node.disk.bytesOf(TestStore.FILE)).isEqualTo(old);
        assertThat(queuedBytes(node)).isZero();
        node.save();
        assertThat(TestStore.contentsOf(node.disk)).isEqualTo(node.data.strings());
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void smallThresholdsGiveTheSameData(long seed) throws IOException {
        Thresholds tiny = (name, least, usual) -> name.startsWith("snapshot") ? Math.max(least, usual / 128) : usual;
        try (TestStore small = new TestStore(new MemoryDisk(), tiny)) {
            small.data.chargePerClockReading(400_000);
            Workload workload = new Workload(small.data, seed, 100, false);
            workload.run(300);
            Map<String, String> atCut = workload.expected();
            small.store.save(outcomes::add);
            small.snapshots.startNext();
            while (small.snapshots.isBusy()) {
                workload.run(1);
                small.turn();
                small.worker.runAll();
            }
            assertThat(TestStore.contentsOf(small.disk)).isEqualTo(atCut);
            assertThat(queuedBytes(small)).isZero();
        }
    }

    @Test
    void hugeKeysFieldsAndStreamEntriesPassThroughASmallQueueAndComeBack() throws IOException {
        Slice key = Slice.of("k".repeat(5 * MIB));
        Slice name = Slice.of("n".repeat(5 * MIB));
        Slice value = Slice.of("v".repeat(5 * MIB));
        List<Slice> words = List.of(Slice.of("a"), value, Slice.of("b"), name);
        try (Scope scope = node.data.keyspace.openScope()) {
            destination(key).create(HashValue.TYPE).addStored(name, value, Database.NO_DEADLINE);
            destination(LIST).create(StreamValue.TYPE).initialize().append(new StreamId(1, 1), words);
        }

        node.save();

        assertThat(peakBufferBytes()).isLessThan(3L * MIB);
        try (TestStore restarted = new TestStore(node.disk)) {
            restarted.load();
            List<Boolean> matches = new ArrayList<>();
            ((HashValue) database(restarted).inspect(key))
                    .scanStored(
                            0, 10, (field, held, deadlineMs) -> matches.add(field.equals(name) && held.equals(value)));
            EntryCursor entry = ((StreamValue) database(restarted).inspect(LIST)).range(StreamId.MIN, StreamId.MAX);
            matches.add(entry.next());
            words.forEach(word -> matches.add(entry.nextWord().equals(word)));
            assertThat(matches).hasSize(6).containsOnly(true);
            assertThat(queuedBytes(restarted)).isZero();
        }
    }

    @Test
    void aHugeCompressedStringIsUnpackedOutsideTheHeap() throws IOException {
        String value = new SplittableRandom(1)
                        .ints(200_000, 0, 300)
                        .mapToObj(number -> "word" + number)
                        .collect(Collectors.joining())
                + "x".repeat(MIB);
        RdbOutput plain = new RdbOutput();
        plain.append("REDIS0003");
        plain.append(0);
        plain.string("k");
        plain.string(value);
        plain.append(Opcode.END);
        ByteSink file = plain.compressed(new Lzf(), new RdbOutput());
        assertThat(file.size()).isLessThan(MIB);

        node.load(file.toBytes());

        assertThat(value.equals(node.data.get("k"))).isTrue();
        assertThat(peakBufferBytes()).isGreaterThanOrEqualTo(value.length());
        assertThat(queuedBytes(node)).isZero();
    }

    private Destination destination(Slice key) {
        return new Destination(database(node), key, Database.NO_DEADLINE, KeyEvent.QUIET);
    }

    private void startSave() {
        node.store.save(outcomes::add);
        node.snapshots.startNext();
    }

    private long peakBufferBytes() {
        return Long.parseLong(node.data.info(Section.MEMORY, "mem_buffers_peak"));
    }

    private static long queuedBytes(TestStore store) {
        return store.data.keyspace.buffers().usedBytes(Purpose.SNAPSHOT);
    }

    private static Database database(TestStore store) {
        return store.data.keyspace.database(0);
    }
}
