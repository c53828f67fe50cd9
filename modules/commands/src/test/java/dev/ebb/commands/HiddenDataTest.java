package dev.ebb.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.keyspace.ExpiryPermissions;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a primary has yet to delete, and only hides, never makes a replica differ from it. */
class HiddenDataTest {
    /** More than the look-ups of one test delete. */
    private static final int MANY_FIELDS = 600;

    @RegisterExtension
    private final TestNode primary = new TestNode();

    @RegisterExtension
    private final TestNode replica = new TestNode();

    private final ExpiryPermissions expiry = primary.engine.keyspace().rules();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SORT ids GET h*->name STORE out",
                "SORT ids BY h*->name STORE out",
                "HSETNX h1 name 9",
                "HINCRBY h1 name 1",
                "HINCRBYFLOAT h1 name 1.5",
                "HSETEX h1 FNX KEEPTTL FIELDS 1 name 9",
                "HPERSIST h1 FIELDS 1 name",
                "HGETDEL h1 FIELDS 2 lasting name",
                "COPY h1 out",
                "RENAME h1 out"
            })
    void aWriteThatMeetsAnExpiredFieldHasTheSameOutcomeOnAReplica(String write) {
        primary.call("RPUSH ids 1 2");
        primary.call("HSET h1 lasting 1");
        primary.call("HSET h2 name 3");
        expireManyFieldsAndThenTheName("v");

        primary.call(write);

        assertSameOnTheReplica("LRANGE out 0 -1", "HGET h1 name", "HPEXPIRETIME h1 FIELDS 1 name", "DBSIZE");
    }

    @Test
    void aWriteThatReadsAnExpiredFieldOfAHashThatIsBeingSavedDeletesIt() {
        primary.call("RPUSH ids 1");
        primary.call("HSET h1 lasting 1");
        expireManyFieldsAndThenTheName("v".repeat(1000));
        startSnapshot();

        primary.expect("SORT ids GET h*->name STORE out -> 1");

        assertSameOnTheReplica("LRANGE out 0 -1");
    }

    @Test
    void aWriteToAHashWhoseFieldsHaveAllExpiredStartsANewKey() {
        StringBuilder hset = new StringBuilder("HSET h1 name 1");
        for (int i = 0; i < MANY_FIELDS; i++) {
            hset.append(" f").append(i).append(" 1");
        }
        primary.call("HSET h1 name 0");
        primary.call("EXPIRE h1 1000");
        expireManyFieldsAndThenTheName("v");

        primary.call(hset.toString());

        primary.expect("TTL h1 -> -1");
        assertSameOnTheReplica("PEXPIRETIME h1", "HLEN h1");
    }

    @Test
    void aWriteThatRunsAfterItsTransactionHasPausedWritesDeletesWhatHasExpired() {
        primary.call("SET n 5 PX 10");
        primary.advance(11);

        primary.call("MULTI");
        primary.call("CLIENT PAUSE 1000 WRITE");
        primary.call("INCR n");
        primary.expect("EXEC -> [OK, 1]");

        assertSameOnTheReplica("GET n", "PEXPIRETIME n");
    }

    @Test
    void aBigKeyThatExpiresDuringASnapshotIsGoneInALaterRole() {
        primary.ask("RPUSH", "big", "x".repeat(300_000));
        primary.call("PEXPIRE big 20");
        primary.advance(50);
        startSnapshot();
        primary.expect("EXISTS big -> 0");
        primary.replicateTo(replica);
        replica.effects();

        expiry.setReplica(true);
        replica.call("RPUSH big fresh");
        replica.replicateTo(primary);

        primary.expect("LRANGE big 0 -1 -> [\"fresh\"]");
    }

    @Test
    void aSnapshotKeepsTheFieldDeadlinesOfABigHashThatExpiresBeforeItIsSaved() throws IOException {
        expireManyFieldsAndThenTheName("v".repeat(1000));
        startSnapshot();
        primary.expect("HGET h1 name -> nil");
        primary.call("RPUSH ids 1");
        primary.call("SORT ids GET h*->name STORE out");
        primary.expect("DBSIZE -> 2");
        primary.runChores();

        primary.engine.keyspace().flushAll();
        expiry.setReplica(true);
        primary.engine
                .rdb()
                .load(
                        primary.engine.loader(),
                        header -> {},
                        failure -> assertThat(failure).isNull());
        primary.runChores();

        primary.expect("HPEXPIRETIME h1 FIELDS 1 name -> [" + (TestNode.START_MS + 200) + "]");
    }

    private void expireManyFieldsAndThenTheName(String value) {
        for (int i = 0; i < MANY_FIELDS; i++) {
            primary.ask("HSETEX", "h1", "PX", "100", "FIELDS", "1", "f" + i, value);
        }
        primary.call("HSETEX h1 PX 200 FIELDS 1 name 5");
        primary.advance(300);
    }

    private void startSnapshot() {
        primary.engine.rdb().save(failure -> assertThat(failure).isNull());
        primary.engine.snapshots().startNext();
    }

    /** Both nodes answer as replicas, which hide nothing. */
    private void assertSameOnTheReplica(String... reads) {
        replica.engine.keyspace().rules().setReplica(true);
        primary.replicateTo(replica);
        expiry.setReplica(true);
        for (String read : reads) {
            assertThat(replica.call(read)).as(read).isEqualTo(primary.call(read));
        }
    }
}
