package dev.ebb.commands;

import static dev.ebb.commands.TestClient.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.stats.Section;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockedKeysTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    @Test
    void theLongestWaitingAreServedFirstAndTheRestKeepTheirPlaces() {
        TestClient first = waiting("BLPOP k 0");
        TestClient second = waiting("BRPOP k 0");
        TestClient third = waiting("BLPOP k 0");
        node.expect("RPUSH k a b -> 2");
        assertThat(List.of(first.read(), second.read(), third.read()))
                .containsExactly("[\"k\", \"a\"]", "[\"k\", \"b\"]", WAITING);
        assertThat(node.effects()).containsExactly("RPUSH k a b", "LPOP k", "RPOP k");

        first.call("BLPOP k 0");
        node.expect("RPUSH k c");
        assertThat(List.of(first.read(), third.read())).containsExactly(WAITING, "[\"k\", \"c\"]");
    }

    @Test
    void aClientThatWaitsForSeveralKeysIsServedOnceAfterTheWholeTransaction() {
        TestClient client = waiting("BLPOP a b b 0");
        node.expect("""
                MULTI
                RPUSH b 1
                RPUSH a 2
                LLEN a
                EXEC    -> [1, 1, 1]
                LLEN b  -> 1
                """);
        assertThat(client.read()).isEqualTo("[\"a\", \"2\"]");
        assertNobodyWaits();
    }

    @Test
    void aListThatCameAndWentWithinATransactionWakesNobody() {
        TestClient client = waiting("BLPOP k 0");
        node.expect("""
                MULTI
                RPUSH k a
                DEL k
                EXEC
                """);
        assertThat(client.read()).isEqualTo(WAITING);
    }

    @Test
    void withinATransactionNothingWaits() {
        node.expect("""
                MULTI
                BLPOP k 0
                BLMOVE k j LEFT LEFT 0
                EXEC -> [nil, nil]
                """);
    }

    @Test
    void aTimeOutRunsFromTheStartWhateverHappensToTheKey() {
        TestClient client = waiting("BLPOP k 1.5");
        node.advance(1499);
        node.expect("SET k text");
        node.runChores();
        assertThat(client.read()).isEqualTo(WAITING);
        node.advance(1);
        node.runChores();
        assertThat(client.read()).isEqualTo("nil");
        assertNobodyWaits();
    }

    @Test
    void aBadTimeOutOrAKeyOfAnotherTypeIsRefusedAtOnce() {
        node.expect("""
                BLPOP k -1    -> -ERR timeout is negative
                BLPOP k soon  -> -ERR timeout is not a float or out of range
                BLPOP k 1e30  -> -ERR timeout is out of range
                SET k text
                BLPOP j k 0   -> -WRONGTYPE ...
                """);
    }

    @Test
    void aClientThatWantsAnotherTypeHoldsUpNobody() {
        TestClient other = waiting("BZPOPMIN k 0");
        TestClient client = waiting("BLPOP k 0");
        node.expect("RPUSH k a");
        assertThat(List.of(other.read(), client.read())).containsExactly(WAITING, "[\"k\", \"a\"]");
    }

    @Test
    void aClientThatEndsWithItsKeyHearsOfItsDeletionFromBehindAnother() {
        TestClient other = waiting("BLPOP k 0");
        node.expect("XGROUP CREATE k g $ MKSTREAM");
        TestClient reader = waiting("XREADGROUP GROUP g c BLOCK 0 STREAMS k >");
        node.expect("DEL k");
        assertThat(other.read()).isEqualTo(WAITING);
        assertThat(reader.read()).startsWith("-NOGROUP");
    }

    @Test
    void aMoveThatFailsLeavesItsElementToTheNextAndOneThatSucceedsWakesOthers() {
        node.expect("SET text v");
        TestClient last = waiting("BLPOP j 0");
        TestClient failing = waiting("BRPOPLPUSH k text 0");
        TestClient moving = waiting("BRPOPLPUSH k j 0");
        node.expect("RPUSH k a");
        assertThat(failing.read()).startsWith("-WRONGTYPE");
        assertThat(List.of(moving.read(), last.read())).containsExactly("\"a\"", "[\"j\", \"a\"]");
        assertNobodyWaits();
    }

    @ParameterizedTest
    @ValueSource(strings = {"SWAPDB 0 1", "MOVE k 0", "COPY k k DB 0"})
    void aListThatArrivesFromAnotherDatabaseIsServed(String command) {
        TestClient client = waiting("BLPOP k 0");
        node.expect("""
                FLUSHALL
                SELECT 1
                RPUSH k a
                """);
        assertThat(client.read()).isEqualTo(WAITING);
        node.expect(command);
        assertThat(client.read()).isEqualTo("[\"k\", \"a\"]");
    }

    @Test
    void aClientThatLeavesTakesNothing() {
        waiting("BLPOP k j 5").session().closed();
        assertNobodyWaits();
        node.expect("""
                RPUSH k a
                LLEN k -> 1
                """);
    }

    @Test
    void demotionFailsEachWaitingClientOnce() {
        TestClient client = waiting("BLPOP k j 5");
        node.engine.executor().blockedKeys().failAll("UNBLOCKED now a replica");
        assertThat(client.read()).isEqualTo("-UNBLOCKED now a replica");
        assertNobodyWaits();
    }

    private TestClient waiting(String command) {
        TestClient client = node.connect();
        assertThat(client.call(command)).isEqualTo(WAITING);
        return client;
    }

    private void assertNobodyWaits() {
        assertThat(Stream.of("blocked_clients", "total_blocking_keys", "clients_in_timeout_table")
                        .map(field -> node.info(Section.CLIENTS, field)))
                .containsOnly("0");
    }
}
