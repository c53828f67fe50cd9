package dev.ebb.commands.transactions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.stats.Section;
import dev.ebb.commands.Pauses;
import dev.ebb.commands.Restrictions;
import dev.ebb.commands.TestClient;
import dev.ebb.commands.TestNode;
import dev.ebb.resp.Request;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TransactionCommandsTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    private final TestClient client = node.connect();

    @Test
    void queuedCommandsRunAtExecAndReachTheStreamAsOneUnit() {
        client.expect("""
                MULTI -> OK
                SET a x -> QUEUED
                INCR a -> QUEUED
                INCR b -> QUEUED
                MULTI -> -ERR MULTI calls can not be nested
                WATCH a -> -ERR WATCH inside MULTI is not allowed
                """);
        node.expect("DBSIZE -> 0");

        client.expect("""
                EXEC -> [OK, -ERR value is not an integer or out of range, 1]
                EXEC -> -ERR EXEC without MULTI
                DISCARD -> -ERR DISCARD without MULTI
                """);
        assertThat(node.effects()).containsExactly("MULTI", "SET a x", "INCR b", "EXEC");
    }

    @Test
    void aCommandThatCannotBeQueuedAbortsTheTransaction() {
        for (String refused : List.of("NOSUCH", "GET", "SAVE")) {
            client.expect("MULTI \n SET a 1 \n" + refused + " -> -ERR ... \n SET b 1 -> QUEUED");
            client.expect("EXEC -> -EXECABORT Transaction discarded because of previous errors. \n DBSIZE -> 0");
        }
    }

    @Test
    void discardAndResetDropTheQueueAndTheWatches() {
        for (String ending : List.of("DISCARD -> OK", "RESET -> RESET", "EXEC now -> -EXECABORT ...")) {
            client.expect("WATCH w \n MULTI \n SET a 1 \n" + ending);
            node.expect("INCR w");
            client.expect("MULTI \n GET a \n EXEC -> [nil]");
        }
    }

    @Test
    void resetLeavesASessionAsItWasNew() {
        client.expect("""
                HELLO 3 SETNAME worker
                SELECT 2
                CLIENT TRACKING ON
                WATCH k
                SUBSCRIBE news
                MULTI
                RESET -> RESET
                """);

        assertThat(client.session().states()).isEmpty();
        assertThat(client.session().name()).isEmpty();
        assertThat(client.session().database().index()).isZero();
        assertThat(client.session().replies().protocol()).isEqualTo(2);
        node.expect("PUBLISH news hello -> 0");
    }

    @Test
    void aClientThatWantsNoRepliesGetsNoneUntilItResets() {
        for (String command : List.of("CLIENT NO-TOUCH ON", "CLIENT REPLY OFF", "MULTI", "INCR a", "EXEC")) {
            client.send(Request.of(command.split(" ")));
        }

        client.expect("RESET -> OK RESET \n GET a -> \"1\"");
        assertThat(client.session().touchesKeys()).isTrue();
    }

    @Test
    void fullMemoryRefusesOnlyATransactionThatCouldGrowTheData() {
        TestClient reader = node.connect();
        client.expect("SET a 1 \n MULTI \n DEL a \n SET b 1");
        reader.expect("MULTI \n GET a");
        node.configure("maxmemory 1");

        client.expect("EXEC -> -EXECABORT Transaction discarded because of: OOM ...");
        reader.expect("EXEC -> [\"1\"]");
    }

    @Test
    void aRestrictionThatBeganAfterQueuingRefusesTheWholeTransaction() {
        client.expect("MULTI \n GET a \n SET a 1");
        node.engine.restrictions().add(Restrictions.Kind.READ_ONLY, () -> true, () -> "READONLY no");

        client.expect("EXEC -> -EXECABORT Transaction discarded because of: READONLY no \n GET a -> nil");
    }

    @Test
    void rightsAreCheckedAgainForEachCommand() {
        client.expect("MULTI \n SET a 1 \n GET a");
        node.expect("ACL SETUSER default -set");

        client.expect("EXEC -> [-NOPERM User default has no permissions to run the 'set' command, nil]");
    }

    @Test
    void pausedWritesHoldBackOnlyATransactionThatWrites() {
        TestClient reader = node.connect();
        client.expect("MULTI \n INCR a");
        node.engine.pauses().set(this, Pauses.Scope.WRITES);

        client.expect("EXEC -> " + TestClient.POSTPONED);
        reader.expect("MULTI \n GET a \n EXEC -> [nil]");
        node.engine.pauses().set(this, Pauses.Scope.NONE);
        client.expect("EXEC -> [1]");
    }

    @Test
    void aTransactionWaitsForASnapshotToFinishABigValueThatItChanges() {
        client.expect("SETRANGE big 9999999 x \n MULTI \n INCR a \n APPEND big y");
        node.expect("BGSAVE");

        client.expect("EXEC -> " + TestClient.POSTPONED);
        node.runChores();
        client.expect("EXEC -> [1, 10000001]");
    }

    @Test
    void nothingIsEvictedInsideATransaction() {
        node.configure("maxmemory 100kb");
        node.configure("maxmemory-policy allkeys-random");

        client.expect("MULTI \n SETRANGE big 999999 x \n SET small 1 \n STRLEN big \n EXEC -> [1000000, OK, 1000000]");
        node.runChores();
        node.expect("EXISTS big -> 0");
    }

    @Test
    void aWatchFailsOnAnyChangeToItsKey() {
        for (String change :
                List.of("SET k 1", "DEL k", "EXPIRE k 9", "RENAME k j", "FLUSHDB", "FLUSHALL", "SWAPDB 0 1")) {
            node.expect("SET k 1");
            assertThat(execAfter(change)).as(change).isEqualTo("nil");
        }
    }

    @Test
    void aWatchSurvivesWhatLeavesItsKeyAlone() {
        for (String other : List.of("SET j 1", "DEL k", "FLUSHALL", "SWAPDB 0 1", "SELECT 1 \n SET k 1")) {
            assertThat(execAfter(other)).as(other).isEqualTo("[]");
        }
    }

    @Test
    void aFailedWatchIsNotKeptForLaterWritesToVisit() {
        client.expect("WATCH k other");
        node.expect("SET k 1");
        client.expect("WATCH late -> OK");

        assertThat(node.call("INFO clients")).contains("watching_clients:0", "total_watched_keys:0");
        client.expect("MULTI \n EXEC -> nil");
    }

    @Test
    void aKeyThatCameAndWentFailsTheWatch() {
        assertThat(execAfter("SET k 1 \n DEL k")).isEqualTo("nil");
        assertThat(execAfter("SELECT 1 \n SET k 1 \n SWAPDB 0 1 \n SWAPDB 0 1")).isEqualTo("nil");
    }

    @Test
    void aWatchedKeyThatExpiresUnnoticedFailsTheWatch() {
        client.expect("SET k 1 PX 10 \n WATCH k \n MULTI \n INCR k");
        node.advance(11);

        client.expect("EXEC -> nil \n EXISTS k -> 0");
    }

    @Test
    void aKeyThatHadExpiredBeforeTheWatchMayBeRemoved() {
        node.expect("SET k 1 PX 10");
        node.advance(11);
        node.engine.pauses().set(this, Pauses.Scope.WRITES);
        client.expect("WATCH k \n DBSIZE -> 1");
        node.engine.pauses().set(this, Pauses.Scope.NONE);

        client.expect("GET k -> nil \n DBSIZE -> 0 \n MULTI \n EXEC -> []");
    }

    @Test
    void aClientThatLeavesTakesItsWatchesAlong() {
        client.expect("WATCH a b a");
        assertThat(node.info(Section.CLIENTS, "total_watched_keys")).isEqualTo("2");

        client.session().closed();
        assertThat(node.info(Section.CLIENTS, "total_watched_keys")).isEqualTo("0");
        assertThat(node.info(Section.CLIENTS, "watching_clients")).isEqualTo("0");
    }

    private String execAfter(String othersCommands) {
        client.expect("WATCH k");
        node.expect(othersCommands);
        client.expect("MULTI");
        return client.call("EXEC");
    }
}
