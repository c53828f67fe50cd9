package dev.ebb.consensus.simulation;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.io.Disk;
import dev.ebb.consensus.roles.Cut;
import dev.ebb.consensus.simulation.GroupMachine.Ending;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.SilentLog;
import dev.ebb.server.simulation.Socket;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What reaches a backup while the group is in trouble. The values are short, and so stand in the file as they are. */
@ExtendWith(SilentLog.class)
class SavingTest {
    @AutoClose
    private final SimulatedGroup group = new SimulatedGroup(3);

    private GroupMachine leader;

    @BeforeEach
    void startTheGroup() {
        group.machines().forEach(machine -> machine.configure("--save 900 1 --repl-timeout 1"));
        leader = group.start();
        leader.call("SET k committed");
        assertThat(leader.call("SAVE")).isEqualTo(Reply.ok());
    }

    @ParameterizedTest
    @ValueSource(strings = {"SAVE", "BGSAVE", "FLUSHALL"})
    void aWriteThatNeverCommitsReachesNoFile(String saving) throws IOException {
        String before = fileOf(leader);
        group.isolate(leader, 10 * TIMEOUT);
        Caller client = leader.connect();
        client.post("SET k undone");
        client.post(saving);

        group.await("it has stepped down", () -> !leader.leads());
        group.runFor(TIMEOUT);

        assertThat(fileOf(leader)).isEqualTo(before);
        assertThat(leader.info("rdb_last_bgsave_status")).isEqualTo("err");
    }

    @Test
    void aLeaderThatIsCutOffStopsWithoutSavingWhatDidNotCommit() throws IOException {
        group.isolate(leader, 50 * TIMEOUT);
        run("SET k undone");

        leader.connect().post("SHUTDOWN SAVE NOW");
        group.await("it has ended", () -> !leader.isUp());

        assertThat(leader.lastEnding()).isEqualTo(Ending.STOPPED);
        assertThat(fileOf(leader)).contains("committed").doesNotContain("undone");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLeaderThatStopsSavesItsLastWrite(boolean isCutOff) throws IOException {
        leader.call("SET k latest");
        if (isCutOff) {
            group.isolate(leader, 50 * TIMEOUT);
        }

        leader.terminate();
        group.await("it has ended", () -> !leader.isUp());

        assertThat(fileOf(leader)).contains("latest");
    }

    @Test
    void replayingAnOldFlushallSavesNothing() throws IOException {
        GroupMachine follower = group.allBut(leader).get(0);
        leader.call("FLUSHALL");
        leader.call("SET k latest");
        group.runFor(2 * TIMEOUT);
        assertThat(follower.call("SAVE")).isEqualTo(Reply.ok());

        follower.kill();
        group.start();
        group.runFor(2 * TIMEOUT);

        assertThat(follower.info("rdb_saves")).isEqualTo("0");
        assertThat(fileOf(follower)).contains("latest");
    }

    @Test
    void aToolGetsNoByteUntilTheCutHasCommitted() {
        group.allBut(leader).forEach(follower -> follower.stallDisk(3 * TIMEOUT / 2));
        Cut cut = run("SET k slow");
        Tool tool = new Tool(0);

        group.runFor(TIMEOUT);
        assertThat(cut.commit()).isNotDone();
        assertThat(tool.received).isEmpty();

        group.await("the transfer has ended", () -> tool.isClosed);
        assertThat(tool.received).startsWith("$").contains("REDIS", "slow");
    }

    @Test
    void aToolGetsNothingFromALeaderThatIsCutOff() {
        group.isolate(leader, 10 * TIMEOUT);
        run("SET k undone");
        Tool tool = new Tool(0);

        group.await("its connection has closed", () -> tool.isClosed);

        assertThat(tool.received).isEmpty();
    }

    @Test
    void aToolThatStopsReadingIsDroppedAndHoldsUpNoOther() throws IOException {
        Tool stalled = new Tool(Long.MAX_VALUE);
        Tool healthy = new Tool(0);

        group.await("the healthy one is served", () -> healthy.isClosed);
        assertThat(healthy.received).contains("committed");
        assertThat(stalled.isClosed).isFalse();

        group.await("the stalled one is dropped", () -> stalled.isClosed);
        assertThat(leader.disk().list(Disk.ROOT))
                .noneMatch(file -> file.toString().contains("sync-out"));
    }

    @Test
    void aToolAndMemberDeadlinesExcludeEachOther() {
        String timedAdd = "SADDEX online EX 100 MEMBERS 1 alice";
        Tool stalled = new Tool(Long.MAX_VALUE);
        group.await("its transfer has begun", () -> !stalled.received.isEmpty());
        assertThat(leader.call(timedAdd).text()).startsWith("ERR the backup tool at tool cannot hold members");

        group.await("it is dropped", () -> stalled.isClosed);
        assertThat(leader.call(timedAdd)).isEqualTo(Reply.integer(1));
        Tool late = new Tool(0);
        group.await("it is refused", () -> late.isClosed);
        assertThat(late.received).startsWith("-ERR cannot make a backup: the data holds members of sets");
    }

    /** Returns once the leader has run the write, which a request on another connection could otherwise overtake. */
    private Cut run(String write) {
        Cut before = requireNonNull(leader.member().cut());
        leader.connect().post(write);
        group.await("the write has run", () -> {
            Cut cut = leader.member().cut();
            return cut != null && cut.sequence() > before.sequence();
        });
        return requireNonNull(leader.member().cut());
    }

    private static String fileOf(GroupMachine machine) throws IOException {
        try (InputStream file = machine.disk().read(Path.of("dump.rdb"))) {
            return new String(file.readAllBytes(), ISO_8859_1);
        }
    }

    /** Asks the leader for a backup, as {@code redis-cli --rdb} does. */
    private final class Tool extends Socket {
        private final StringBuilder received = new StringBuilder();
        private final long unsentBytes;
        private boolean isIntroduced;
        private boolean isClosed;

        Tool(long unsentBytes) {
            super(group.time(), leader.process(), "tool");
            this.unsentBytes = unsentBytes;
            request(List.of(List.of("REPLCONF", "rdb-only", "1")));
        }

        @Override
        public void send(Slice bytes) {
            if (isIntroduced) {
                received.append(new String(bytes.toBytes(), ISO_8859_1));
            } else {
                isIntroduced = true;
                request(List.of(List.of("SYNC")));
            }
        }

        @Override
        public long unsentBytes() {
            return received.isEmpty() ? 0 : unsentBytes;
        }

        @Override
        public void close() {
            isClosed = true;
        }
    }
}
