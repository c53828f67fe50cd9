package dev.ebb.aof;

import static dev.ebb.aof.TestServer.recover;
import static dev.ebb.aof.TestServer.started;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.io.MemoryDisk;
import dev.ebb.rdb.RdbStore;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The time when the AOF is on, but the files that will take its writes are not in force yet. */
class MissingLogTest {
    private final MemoryDisk disk = new MemoryDisk();

    @ParameterizedTest
    @ValueSource(strings = {"switched on", "switched on behind a snapshot", "fully synced"})
    void underAlwaysAWriteIsAnsweredOnlyOnceAPowerCutCannotLoseIt(String cause) throws IOException {
        Set<Boolean> outcomes = new HashSet<>();
        for (int steps = 0; steps < 20; steps++) {
            MemoryDisk files = new MemoryDisk();
            boolean answered;
            try (TestServer server = withoutLog(files, cause)) {
                long position = server.set("early", "1");
                for (int i = 0; i < steps; i++) {
                    server.step();
                }
                server.turn();
                answered = server.isReleased(position);
            }
            files.cutPower();
            if (answered) {
                assertThat(recover(files)).as("after %d steps", steps).containsKey("early");
            }
            outcomes.add(answered);
        }
        assertThat(outcomes).containsExactlyInAnyOrder(false, true);
    }

    @ParameterizedTest
    @CsvSource({"always, switched on", "everysec, switched on", "always, fully synced", "no, fully synced"})
    void aFirstRewriteThatFailsRefusesWritesUntilOneSucceeds(String policy, String cause) throws IOException {
        try (TestServer server = withoutLog(disk, cause)) {
            server.data.configure("appendfsync " + policy);
            disk.leaveRoomFor(0);
            long position = server.set("early", "1");
            server.settle();
            server.pass(1000);

            assertThat(server.aof.failure()).hasMessage("No space left on device");
            assertThat(server.timesRepliesWereLost).isOne();
            assertThat(server.isReleased(position)).as("reads go on").isTrue();

            disk.leaveRoomFor(Long.MAX_VALUE);
            server.pass(2000);
            assertThat(server.aof.failure()).isNull();
        }
        disk.cutPower();
        assertThat(recover(disk)).containsOnlyKeys("early");
    }

    @Test
    void switchingOffAgainLetsTheWaitingRepliesLeave() throws IOException {
        try (TestServer server = withoutLog(disk, "switched on")) {
            long position = server.set("early", "1");
            server.turn();
            assertThat(server.isReleased(position)).isFalse();

            server.data.configure("appendonly no");
            server.settle();
            assertThat(server.isReleased(position)).isTrue();
            assertThat(server.effects.hasConsumer()).isFalse();
        }
    }

    private static TestServer withoutLog(MemoryDisk disk, String cause) throws IOException {
        if (cause.equals("fully synced")) {
            TestServer server = started(disk);
            server.aof.restart();
            return server;
        }
        TestServer server = started(disk, "appendonly no");
        if (cause.endsWith("snapshot")) {
            new RdbStore(server.data.keyspace, disk, server.snapshots, server.data.directives, server.data.statistics)
                    .save(failure -> {});
        }
        server.data.configure("appendonly yes");
        server.data.directives.find("appendonly").listeners().forEach(Runnable::run);
        return server;
    }
}
