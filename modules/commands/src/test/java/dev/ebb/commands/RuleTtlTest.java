package dev.ebb.commands;

import static dev.ebb.commands.TestNode.START_MS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.keyspace.memory.Scarcity;
import dev.ebb.resp.Reply;
import dev.ebb.resp.Request;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RuleTtlTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    @RegisterExtension
    final TestNode replica = new TestNode();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET k:1 v",
                "SET k:1 v KEEPTTL",
                "SET k:1 v EX 5; SET k:1 w",
                "SET k:1 v EX 5; GETSET k:1 w",
                "SET k:1 v EX 5; PERSIST k:1",
                "SET k:1 v EX 5; GETEX k:1 PERSIST",
                "MSET a 1 k:1 2 k:1 3",
                "INCRBYFLOAT k:1 1.5",
                "INCREX k:1",
                "INCREX k:1 EX 5; INCREX k:1 PERSIST",
                "SETRANGE k:1 100000 v",
                "SETBIT k:1 7 1",
                "PFADD k:1 a",
                "RPUSH k:1 a",
                "SADD k:1 a",
                "HSETEX k:1 EX 500 FIELDS 1 f v",
                "ZADD k:1 1 a",
                "SADDEX k:1 EX 500 MEMBERS 1 a",
                "GEOADD k:1 1 1 a",
                "XADD k:1 * f v",
                "XGROUP CREATE k:1 g $ MKSTREAM",
                "SET a v; RENAME a k:1",
                "SET a v; COPY a k:1",
                "XADD a * f v; SET k:1 old EX 5; COPY a k:1 REPLACE",
                "SADD a 1; SUNIONSTORE k:1 a",
                "SADD a 1; ZUNIONSTORE k:1 1 a",
                "SADD a 1; SORT a STORE k:1",
                "SADD a 1; SMOVE a k:1 1",
                "SET a v; BITOP NOT k:1 a",
                "RPUSH a 1; LMOVE a k:1 LEFT LEFT",
                "MULTI; SET k:1 v; EXEC"
            })
    void aWriteThatWouldLeaveNoDeadlineGetsTheRulesOnEveryCopy(String lines) {
        node.configure("key-rule k:* ttl 60");
        node.expect(lines.replace(';', '\n'));

        node.expect("PTTL k:1 -> 60000");
        assertThat(node.call("PTTL a")).isIn("-1", "-2");
        node.assertCopiedBy(replica);
        replica.expect("PTTL k:1 -> 60000");
    }

    @Test
    void theFirstRuleAppliesToTheRestOfTheBatchThatSetsIt() {
        TestClient client = node.connect();
        Request set = Request.of("SET", "k:1", "v");
        Directive<?> rules = node.directives.find("key-rule");
        node.engine.dispatcher().beginBatch();

        rules.assign("k:* ttl 60");
        rules.listeners().forEach(Runnable::run);
        node.engine.dispatcher().dispatch(client.session(), node.engine.table().find(set), set);

        node.expect("PTTL k:1 -> 60000");
    }

    @Test
    void theDeadlineFollowsTheWriteInItsUnit() {
        node.configure("key-rule k:* ttl 60");
        node.expect("SET k:1 v \n APPEND k:1 w \n SET k:2 v PX 5");

        assertThat(node.effects())
                .containsExactly(
                        "MULTI",
                        "SET k:1 v",
                        "PEXPIREAT k:1 " + (START_MS + 60_000),
                        "EXEC",
                        "APPEND k:1 w",
                        "SET k:2 v PXAT " + (START_MS + 5));
    }

    @Test
    void anOlderKeyGetsItFromItsNextChange() {
        node.expect("SADD k:1 a b \n SET k:2 v \n SET k:3 v \n SET k:4 v");
        node.configure("key-rule k:* ttl 60");

        node.expect("""
                SADD k:1 a -> 0
                COPY k:1 other -> 1
                TTL k:1 -> -1
                SREM k:1 a -> 1
                TTL k:1 -> 60
                EXPIRE k:2 5 NX -> 1
                TTL k:2 -> 5
                MOVE k:3 1 -> 1
                COPY k:4 k:4 DB 1 -> 1
                TTL k:4 -> -1
                SELECT 1
                TTL k:3 -> 60
                TTL k:4 -> 60
                """);
        node.assertCopiedBy(replica);
    }

    @Test
    void aRestoredKeyAndTheTargetOfAWokenMoveGetIt() {
        node.configure("key-rule k:* ttl 60");
        node.connect().call("BLMOVE a k:1 LEFT LEFT 0");
        node.expect("RPUSH a 1 2");
        Slice payload = ((Reply.Bulk) node.ask("DUMP", "a")).bytes();
        node.connect().send(Request.of(List.of(Slice.of("RESTORE"), Slice.of("k:2"), Slice.of(0), payload)));

        node.assertCopiedBy(replica);
        replica.expect("TTL k:1 -> 60 \n TTL k:2 -> 60");
    }

    @Test
    void onlyTheFirstRuleThatMatchesApplies() {
        node.configure("key-rule k:keep");
        node.configure("key-rule k:* ttl 60");
        node.configure("key-rule * ttl 5 expired-to k:log");

        node.expect("""
                MSET k:keep 1 k:1 1 other 1
                XADD k:log * f v
                TTL k:keep -> -1
                TTL k:1 -> 60
                TTL other -> 5
                TTL k:log -> -1
                """);
    }

    @Test
    void neitherAReplayNorAReplicaAppliesRules() {
        replica.configure("key-rule * ttl 60 jitter 100");
        node.expect("SET a v");
        node.assertCopiedBy(replica);
        replica.engine.keyspace().rules().setReplica(true);

        replica.expect("SET b v \n SET c v EX 1000 \n TTL a -> -1 \n TTL b -> -1 \n TTL c -> 1000");
    }

    @ParameterizedTest
    @ValueSource(strings = {"LPOP k:old", "RENAME a k:1", "MOVE k:old 1", "SET k:1 v"})
    void withNoMemoryForTheDeadlineTheWriteIsRefused(String line) {
        node.expect("RPUSH k:old 1 2 \n SET a v \n SELECT 1 \n SELECT 0");
        node.configure("key-rule k:* ttl 60");
        node.takeAllMemory();

        node.expect(line + " -> -OOM... \n LLEN k:old -> 2 \n EXISTS k:1 -> 0");
        node.assertCopiedBy(replica);
    }

    /** Each size of element takes a page, so one of these writes fits exactly, and leaves no page for the deadline. */
    @ParameterizedTest
    @CsvSource({"SADD k:old, ' #'", "ZADD k:old, ' 0 #'"})
    void anOlderKeyGetsItsDeadlineThoughTheWriteHasTakenTheLastPage(String command, String element) {
        StringBuilder line = new StringBuilder(command);
        boolean isRefused = false;
        for (int length = 100; !isRefused; length += length / 8) {
            assertThat(length).as("the length at which memory runs out").isLessThan(16_000);
            line.append(element.replace("#", "x".repeat(length)));
            try (TestNode primary = new TestNode();
                    TestNode copy = new TestNode()) {
                String first = command + element.replace("#", "y".repeat(100));
                primary.expect(first);
                primary.configure("key-rule k:* ttl 60");
                // This changes nothing, but has the server take its reserves.
                primary.expect(first + " -> 0");
                primary.takeAllMemory();
                Scarcity.impose(primary.engine.keyspace().memory(), 2 << 20);

                isRefused = primary.call(line.toString()).startsWith("-OOM");
                primary.assertCopiedBy(copy);
                copy.expect("TTL k:old -> 60");
            }
        }
    }

    /** A deadline moves each of these records to a larger block, and together they need more than the reserve. */
    @Test
    void ifTheReserveDoesNotCoverAllOlderKeysTheWriteStandsAndTheNextGivesTheRest() {
        List<String> keys = IntStream.range(0, 10_000)
                .mapToObj(i -> "k:%0225d".formatted(i))
                .toList();
        for (String key : keys) {
            node.expect("XADD # 1-1 f v \n XGROUP CREATE # g 0 \n XGROUP CREATECONSUMER # g c".replace("#", key));
            // This record lies beside the other, so that moving that one frees no page.
            node.expect("COPY " + key + " " + key.replace('k', 'o'));
        }
        node.configure("key-rule k:* ttl 60");
        node.expect("XDEL " + keys.get(0) + " 9-9 -> 0");
        node.takeAllMemory();

        assertThat(node.call("XREADGROUP GROUP g c NOACK STREAMS " + String.join(" ", keys) + " >".repeat(keys.size())))
                .doesNotStartWith("-");
        assertThat(keys.stream().map(key -> node.call("TTL " + key)).distinct()).containsOnly("60", "-1");
        node.assertCopiedBy(replica);
        Scarcity.impose(node.engine.keyspace().memory(), 64 << 20);
        keys.forEach(key -> node.expect("XADD # 2-1 f v \n TTL # -> 60".replace("#", key)));
    }

    @Test
    void whatAWriteStoredBeforeMemoryRanOutHasItsDeadline() {
        node.configure("key-rule k:* ttl 60");
        node.expect("SET a v");
        String large = "x".repeat(3 << 20);
        Scarcity.impose(node.engine.keyspace().memory(), 6 << 20);

        assertThat(node.call("MSET k:1 " + large + " k:2 " + large + " k:3 " + large))
                .startsWith("-OOM");
        node.assertCopiedBy(replica);
        replica.expect("TTL k:1 -> 60 \n EXISTS k:3 -> 0");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET # v; PTTL #",
                "SET # v EX 100; PTTL #",
                "PSETEX # 100000 v; PTTL #",
                "INCREX # EX 100 ENX; PTTL #",
                "MSETEX 2 other v # v EX 100; PTTL #",
                "SET # v; EXPIRE # 100; PTTL #",
                "SET # v; GETEX # EX 100; PTTL #",
                "SADDEX # EX 100 MEMBERS 1 m; SPTTL # MEMBERS 1 m",
                "ZADD # 1 m; ZEXPIRE # 100 MEMBERS 1 m; ZPTTL # MEMBERS 1 m",
                "HSETEX # EX 100 FIELDS 1 f v; HPTTL # FIELDS 1 f",
                "HSET # f v; HEXPIRE # 100 FIELDS 1 f; HPTTL # FIELDS 1 f"
            })
    void aRulesJitterTakesThePlaceOfTheServers(String lines) {
        node.configure("expire-jitter-percent 100");
        node.configure("key-rule lease:* ttl 100 jitter 0");
        node.configure("key-rule cache:* ttl 100 jitter 10");
        node.configure("key-rule * ttl 100");

        assertThat(ttlsMs(lines, "lease:")).containsOnly(100_000L);
        assertThat(ttlsMs(lines, "cache:"))
                .allMatch(ms -> ms >= 100_000 && ms <= 110_000)
                .anyMatch(ms -> ms > 105_000);
        assertThat(ttlsMs(lines, "plain:")).anyMatch(ms -> ms > 150_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"PING", "EXPIRE # 100", "PERSIST #"})
    void noRuleJittersALock(String line) {
        node.configure("key-rule * ttl 100 jitter 100");

        assertThat(ttlsMs("LOCK ACQUIRE # ann 100000; " + line + "; PTTL #", "lock:"))
                .containsOnly(100_000L);
    }

    /** Runs the lines for several keys, and returns the number that the last line gave for each. */
    private List<Long> ttlsMs(String lines, String prefix) {
        return IntStream.range(0, 30)
                .mapToObj(i -> List.of(lines.replace("#", prefix + i).split(";", -1)))
                .map(commands -> commands.stream().map(node::call).toList().get(commands.size() - 1))
                .map(reply -> Long.valueOf(reply.replaceAll("[\\[\\]]", "")))
                .toList();
    }
}
