package dev.ebb.consensus.roles;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Section;
import dev.ebb.commands.TestNode;
import dev.ebb.consensus.log.GroupState;
import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.log.Mark;
import dev.ebb.consensus.setup.Acknowledge;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RolesTest {
    private static final String LARGE = "x".repeat(2 * LogEntry.MAX_EFFECT_BYTES);

    @RegisterExtension
    final TestNode leading = new TestNode();

    @RegisterExtension
    final TestNode following = new TestNode();

    private final List<CompletableFuture<Boolean>> checks = new ArrayList<>();
    private final MemoryLog log = new MemoryLog();
    private final BatchLimits limits = BatchLimits.of(new Directives());
    private final Leader leader = new Leader(
            1,
            log,
            this::checkLead,
            new CommitLag(() -> Acknowledge.MAJORITY, leading.engine.keyspace().clock(), Duration.ofSeconds(1), limits),
            leading.engine.keyspace(),
            limits,
            Runnable::run);
    private final Follower follower = followerOn(following);

    @Test
    void readsWaitForACheckThatBeganAfterThemAndWriteNothing() throws IOException {
        settle();
        long first = leader.ticket();
        leader.advance();
        long second = leader.ticket();
        leader.advance();
        long third = leader.ticket();
        leader.advance();

        checks.get(0).complete(true);
        assertThat(leader.safeTicket()).isGreaterThanOrEqualTo(first).isLessThan(second);
        leader.advance();
        checks.get(1).complete(true);

        assertThat(leader.safeTicket()).isGreaterThanOrEqualTo(third);
        assertThat(checks).hasSize(2);
        assertThat(log.slots).hasSize(1);
    }

    @Test
    void aReadAlsoWaitsForTheWritesThatItCouldHaveSeen() throws IOException {
        settle();
        leading.call("SET k v");
        leader.advance();
        long ticket = leader.ticket();
        leader.advance();

        checks.get(0).complete(true);
        assertThat(leader.safeTicket()).isLessThan(ticket);
        log.commitAll();
        assertThat(leader.safeTicket()).isEqualTo(ticket);
    }

    @Test
    void whenACheckFailsAReadWaitsForAnEntryThatIsAppendedAfterIt() throws IOException {
        settle();
        long ticket = leader.ticket();
        leader.advance();

        checks.get(0).complete(false);
        leader.advance();
        assertThat(leader.safeTicket()).isLessThan(ticket);
        log.commitAll();
        assertThat(leader.safeTicket()).isGreaterThanOrEqualTo(ticket);
    }

    @Test
    void aLeaderWhoseEntriesCommitLaterKeepsItsData() throws IOException {
        Follower former = leadWithOneWriteInFlight();
        leading.call("SET unlogged 1");
        former.advance();
        assertThat(former.cut()).isNull();

        log.commitAll();
        log.add(2, entry(2, 1, "INCR count\r\n"));
        former.advance();

        assertThat(former.hasReached(2)).isTrue();
        leading.expect("MGET count unlogged -> [\"3\", \"1\"]");
    }

    @Test
    void aLeaderWhoseEntryIsLostRebuildsItsData() throws IOException {
        Follower former = leadWithOneWriteInFlight();

        log.slots.remove(log.slots.size() - 1);
        log.add(2, entry(2, 1, "SET next 1\r\n"));
        former.advance();
        former.advance();

        assertThat(former.hasReached(2)).isTrue();
        leading.expect("MGET count next -> [\"1\", \"1\"]");
    }

    @Test
    void aLeaderWithChangesThatNeverReachedTheLogHasNothingToGoOnFrom() {
        leading.call("SET k v");

        assertThat(leader.stop()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"SELECT 20, out of range", "JSON.SET k . 1, unknown command"})
    void aFollowerGoesNoFurtherThanACommandThatItCannotApply(String command, String error) throws IOException {
        log.add(1, entry(1, 1, "SET k right\r\n" + command + "\r\nSET k wrong\r\n"));

        follower.advance();
        follower.advance();

        following.expect("GET k -> \"right\"");
        assertThat(follower.obstacle()).contains("entry 0", error);
        assertThat(follower.hasReached(1)).isFalse();
        assertThat(follower.cut()).isNull();
    }

    @Test
    void aFollowerGoesNoFurtherThanAChangeOfStateThatItCannotRead() throws IOException {
        log.add(1, LogEntry.ofStateChanges(1, 1, ByteBuffer.wrap("set role admin all\n".getBytes(UTF_8))));
        log.add(1, entry(1, 2, "SET k v\r\n"));

        follower.advance();
        follower.advance();

        following.expect("DBSIZE -> 0");
        assertThat(follower.obstacle()).contains("entry 1", "cannot read");
    }

    @Test
    void whileEntriesAreInFlightLaterWritesShareOneBatch() throws IOException {
        for (int i = 0; i < 100; i++) {
            leading.call("INCR count");
            leader.advance();
        }
        settle();

        assertThat(log.slots).hasSize(3);
        following.expect("GET count -> \"100\"");
    }

    @Test
    void aTransactionOfSeveralEntriesIsAppliedAndAcknowledgedWhole() throws IOException {
        leading.expect("MULTI\nSET first 1\nSET large " + LARGE + "\nEXEC");
        long ticket = leader.ticket();
        leader.advance();
        log.commitAll();
        follower.advance();
        assertThat(leader.safeTicket()).isLessThan(ticket);
        following.expect("DBSIZE -> 0");

        settle();
        assertThat(leader.safeTicket()).isGreaterThanOrEqualTo(ticket);
        following.expect("DBSIZE -> 2");
    }

    @Test
    void aBatchWaitsInPooledBuffersUntilItIsSentOrTheTermEnds() {
        for (int i = 0; i < 3; i++) {
            leading.call("SET large " + LARGE);
        }

        leader.advance();

        assertThat(log.slots).hasSize(2);
        assertThat(Long.parseLong(leading.info(Section.MEMORY, "mem_buffers_effects")))
                .isBetween(4L * LogEntry.MAX_EFFECT_BYTES, 5L * LogEntry.MAX_EFFECT_BYTES);

        leader.stop();

        assertThat(leading.info(Section.MEMORY, "mem_buffers_effects")).isEqualTo("0");
    }

    @Test
    void aFollowerGivesBackABatchThatItHasApplied() throws IOException {
        leading.call("SET large " + LARGE);

        settle();
        following.engine.keyspace().effects().drain();

        following.expect("DBSIZE -> 1");
        assertThat(following.info(Section.MEMORY, "mem_buffers_effects")).isEqualTo("0");
    }

    @Test
    void aNewTermDiscardsTheBatchThatTheLastLeftUnfinished() throws IOException {
        leading.expect("SET first 1\nSET large " + LARGE);
        leader.advance();
        log.commitAll();
        log.add(2, null);
        log.add(2, entry(2, 1, "SET next 1\r\n"));

        follower.advance();

        following.expect("KEYS * -> [\"next\"]");
        assertThat(follower.hasReached(2)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"1, 1, 1", "1, 1, 3", "2, 1, 2", "2, 2, 2"})
    void anEntryThatIsRepeatedFollowsAGapOrIsCarriedOverIsNotApplied(long logTerm, long term, long sequence) {
        log.add(1, entry(1, 1, "INCR count\r\n"));
        log.add(logTerm, entry(term, sequence, "INCR count\r\n"));

        assertThatThrownBy(follower::advance)
                .hasMessageContaining("entry " + sequence + " of term " + term + " stands where");
        following.expect("GET count -> \"1\"");
    }

    @Test
    void aCommandThatAwaitsSafetyGoesOnOnlyOnceEarlierWritesHaveCommitted() throws IOException {
        leading.expect("SET first 1\nSET large " + LARGE);
        leader.advance();
        assertThat(leader.awaitSafety(1)).isFalse();

        leading.call("SET last 1");
        log.commitsAtOnce = true;

        assertThat(leader.awaitSafety(1)).isTrue();
        follower.advance();
        following.expect("DBSIZE -> 3");
    }

    @Test
    void afterAFailedAppendNothingMoreIsSent() {
        leader.advance();
        log.appends.get(0).completeExceptionally(new IOException("no longer the leader"));

        leading.call("SET k v");
        leader.advance();

        assertThat(leader.failure()).hasMessage("no longer the leader");
        assertThat(log.slots).hasSize(1);
    }

    @Test
    void aSnapshotIsPublishedOnlyOnceItsCutHasCommitted() {
        Compaction compaction = new Compaction(leading.engine.snapshots(), log, Path.of("staged.rdb"), () -> 1);
        leading.call("SET k v");
        leader.advance();
        compaction.advance(leader.takeSealedBytes(), leader::cut);
        leading.runChores();
        compaction.advance(0, leader::cut);
        assertThat(leading.disk.exists(Path.of("staged.rdb"))).isTrue();
        assertThat(log.published).isEmpty();

        log.commitAll();
        compaction.advance(0, leader::cut);
        assertThat(log.published).containsExactly(new Mark(1, 1, 0));
    }

    @Test
    void noCheckpointIsMadeBeforeTheFirstWholeBatch() throws IOException {
        Compaction compaction = new Compaction(following.engine.snapshots(), log, Path.of("staged.rdb"), () -> 1);
        log.add(1, new LogEntry(1, 1, true, ByteBuffer.wrap("SET k v\r\n".getBytes(UTF_8))));
        follower.advance();
        long readBytes = follower.takeReadBytes();

        compaction.advance(readBytes, follower::cut);
        following.runChores();
        compaction.advance(0, follower::cut);

        assertThat(readBytes).isPositive();
        assertThat(log.published).isEmpty();
    }

    @Test
    void anEntryKeepsItsFormat() throws IOException {
        byte[] stored = HexFormat.of().parseHex("0100" + "0000000000000007" + "0000000000000009" + "6162");

        assertThat(entry(7, 9, "ab").encode().array()).isEqualTo(stored);
        assertThat(LogEntry.decode(ByteBuffer.wrap(stored))).isEqualTo(entry(7, 9, "ab"));
    }

    private Follower followerOn(TestNode node) {
        return new Follower(
                node.engine.keyspace(),
                new GroupState(),
                node.engine.newReplayer(),
                node.engine.loader(),
                node.engine.snapshots(),
                node.disk,
                log,
                node.statistics);
    }

    /** Returns the leading node's own follower, once that has taken over from the leader. */
    private Follower leadWithOneWriteInFlight() throws IOException {
        Follower own = followerOn(leading);
        own.advance();
        leading.call("INCR count");
        settle();
        leading.call("INCR count");
        leader.advance();
        own.resumeAfter(leader.stop().orElseThrow());
        return own;
    }

    private CompletableFuture<Boolean> checkLead(long term) {
        checks.add(new CompletableFuture<>());
        return checks.get(checks.size() - 1);
    }

    private void settle() throws IOException {
        while (!leader.isSettled()) {
            log.commitAll();
            leader.advance();
        }
        follower.advance();
    }

    private static LogEntry entry(long term, long sequence, String effects) {
        return new LogEntry(term, sequence, false, ByteBuffer.wrap(effects.getBytes(UTF_8)));
    }
}
