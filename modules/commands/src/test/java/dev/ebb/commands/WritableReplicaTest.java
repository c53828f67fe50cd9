package dev.ebb.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.keyspace.Keyspace;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replica expires what its own clients have given a deadline, and nothing of its primary's. */
class WritableReplicaTest {
    @RegisterExtension
    private final TestNode primary = new TestNode();

    @RegisterExtension
    private final TestNode replica = new TestNode();

    private final Keyspace keyspace = replica.engine.keyspace();

    @BeforeEach
    void replicateKeysThatAreAboutToExpire() {
        keyspace.rules().setReplica(true);
        primary.call("SET theirs 1 PX 10");
        primary.call("HSETEX their-hash PX 10 FIELDS 1 f 1");
        primary.replicateTo(replica);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET mine 1 PX 50",
                "SET mine 1 PX 50; APPEND mine more",
                "SET mine 1 PX 50; SET mine 2 KEEPTTL",
                "RPUSH mine 1; PEXPIRE mine 9000; PEXPIRE mine 50",
                "SET other 1 PX 50; RENAME other mine",
                "COPY theirs mine",
                "COPY their-hash mine",
                "HSETEX mine PX 50 FIELDS 2 a 1 b 2",
                "HSET other a 1; HPEXPIRE other 50 FIELDS 1 a; RENAME other mine",
                "SELECT 1; SET mine 1 PX 50; MOVE mine 0; SELECT 0"
            })
    void whatAClientWritesExpiresUntouchedAndThePrimarysKeysStay(String writes) {
        List.of(writes.split("; ")).forEach(replica::call);
        replica.runChores();
        replica.expect("DBSIZE -> 3");

        runAfter(51);

        replica.expect("""
                DBSIZE -> 2
                GET theirs -> "1"
                HGET their-hash f -> "1"
                """);
    }

    @Test
    void aLookUpExpiresThemTooAndTheLogGetsTheDeletions() {
        replica.call("SET mine 1 PX 50");
        replica.call("HSETEX their-hash PX 50 FIELDS 1 mine 1");
        replica.effects();
        replica.advance(51);

        replica.expect("""
                GET mine -> nil
                HGETALL their-hash -> ["f", "1"]
                """);
        assertThat(replica.effects()).containsExactly("DEL mine", "HDEL their-hash mine");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SET k 2", "SET k 2 PX 20", "SET k 2 PX 50"})
    void aKeyThatThePrimaryOverwritesIsThePrimarys(String write) {
        replica.call("SET k 1 PX 50");
        primary.call(write);
        primary.replicateTo(replica);

        runAfter(51);

        replica.expect("GET k -> \"2\"");
    }

    @Test
    void nothingIsLocalAfterATimeAsPrimary() {
        replica.call("SET mine 1 PX 50");
        keyspace.rules().setReplica(false);
        replica.runChores();
        keyspace.rules().setReplica(true);

        runAfter(51);

        replica.expect("GET mine -> \"1\"");
    }

    @Test
    void nothingIsLocalAfterTheDataHasBeenReplaced() {
        replica.call("SET k 1 PX 50");
        assertThat(keyspace.hasLocalDeadlines()).isTrue();

        keyspace.flushAll();

        assertThat(keyspace.hasLocalDeadlines()).isFalse();
    }

    @Test
    void nothingExpiresWhileWritesArePaused() {
        replica.call("SET mine 1 PX 50");
        keyspace.rules().setWritesPaused(true);

        runAfter(51);

        replica.expect("DBSIZE -> 3");
    }

    @Test
    void deadlinesThatWereReplacedOrDeletedDoNotPileUp() {
        replica.call("SET mine 1 EX 9000");
        long usedBytes = keyspace.memory().usedBytes();

        for (int i = 1; i <= 1000; i++) {
            replica.call("EXPIRE mine " + (9000 + i));
            replica.runChores();
        }

        assertThat(keyspace.memory().usedBytes()).isLessThan(usedBytes + 2000);
    }

    private void runAfter(long millis) {
        replica.advance(millis);
        replica.runChores();
    }
}
