package dev.ebb.replication.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.bytes.OffHeap;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Statistics;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BacklogTest {
    private static final int CAPACITY = 10_000;
    private static final int MEBIBYTE = 1 << 20;

    private boolean allocationsFail;

    @AutoClose
    private final ChunkPool pool = new ChunkPool(this::allocate, () -> 0, new Directives(), new Statistics());

    private final Backlog backlog = new Backlog(pool, () -> CAPACITY);

    @Test
    void ofALargeValueThatNoReplicaNeedsOnlyTheEndIsCopied() {
        backlog.append(Slice.of(new byte[20 * MEBIBYTE]));

        assertThat(backlog.end()).isEqualTo(20 * MEBIBYTE);
        assertThat(backlog.end() - backlog.start()).isEqualTo(CAPACITY);
        assertThat(pool.usedBytes()).isLessThan(MEBIBYTE);
    }

    @Test
    void withNoMemoryTheOldestBytesMakeWayAndTheNewestStay() {
        backlog.retainFrom(0);
        backlog.append(Slice.of(new byte[8 * MEBIBYTE]));
        allocationsFail = true;

        backlog.append(Slice.of(new byte[2 * MEBIBYTE]));

        assertThat(backlog.reaches(0)).isFalse();
        assertThat(backlog.reaches(8 * MEBIBYTE)).isTrue();
    }

    @Test
    void bytesThatCannotBeKeptAtAllAreStillCounted() {
        backlog.retainFrom(0);
        allocationsFail = true;

        backlog.append(Slice.of(new byte[2 * MEBIBYTE]));

        assertThat(backlog.start()).isEqualTo(backlog.end()).isEqualTo(2 * MEBIBYTE);
        assertThat(pool.usedBytes()).isZero();
    }

    @Test
    void whateverFailsItHoldsTheEndOfTheStream() {
        Random random = new Random(1);
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        for (int step = 0; step < 200; step++) {
            byte[] added = new byte[random.nextInt(1 << random.nextInt(20))];
            random.nextBytes(added);
            allocationsFail = random.nextBoolean();
            stream.writeBytes(added);
            backlog.append(Slice.of(added));
            backlog.retainFrom(backlog.end() - random.nextInt(4 * MEBIBYTE));

            byte[] expected = Arrays.copyOfRange(stream.toByteArray(), (int) backlog.start(), stream.size());
            assertThat(Arrays.mismatch(contents(), expected)).isEqualTo(-1);
        }
    }

    private byte[] contents() {
        ByteArrayOutputStream contents = new ByteArrayOutputStream();
        while (backlog.start() + contents.size() < backlog.end()) {
            contents.writeBytes(backlog.read(backlog.start() + contents.size(), Long.MAX_VALUE, new Slice())
                    .toBytes());
        }
        return contents.toByteArray();
    }

    private OffHeap allocate(int bytes) {
        if (allocationsFail) {
            throw new MemoryExhaustedException("the test says so");
        }
        return MemorySource.SYSTEM.take(bytes);
    }
}
