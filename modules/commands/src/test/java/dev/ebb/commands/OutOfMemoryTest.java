package dev.ebb.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.commands.digest.Digests;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.memory.Scarcity;
import dev.ebb.resp.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutOfMemoryTest {
    private static final String REFUSAL = "-OOM the server cannot get the memory that this command needs";
    private static final String LARGE = "x".repeat(3 << 20);

    @RegisterExtension
    final TestNode node = new TestNode();

    @RegisterExtension
    final TestNode replica = new TestNode();

    @ParameterizedTest
    @ValueSource(strings = {"SADD k", "RPUSH k", "HSET k", "MSET", "ZADD k", "XADD k *"})
    void aCommandThatDoesNotFitIsRefusedWholeAndDeletesGoOn(String start) {
        allow(6 << 20);
        String before;
        String reply;
        int next = 0;
        do {
            before = digest(node);
            StringBuilder line = new StringBuilder(start);
            for (int i = 0; i < 2000; i++) {
                line.append(' ').append(next++).append(" m").append(next).append("x".repeat(400));
            }
            reply = node.call(line.toString());
        } while (!reply.startsWith("-"));

        assertThat(reply).isEqualTo(REFUSAL);
        assertThat(next).isGreaterThan(2000);
        assertThat(digest(node)).isEqualTo(before);
        node.assertCopiedBy(replica);
        node.expect("DEL k 0 -> 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SET set LARGE", "COPY large set REPLACE", "APPEND large LARGE"})
    void aLargeValueThatDoesNotFitLeavesTheOneThatItWasToReplace(String line) {
        node.ask("SET", "large", LARGE);
        node.ask("SADD", "set", "m".repeat(100));
        String before = digest(node);
        allow(0);

        assertThat(node.call(line.replace("LARGE", LARGE))).isEqualTo(REFUSAL);
        assertThat(digest(node)).isEqualTo(before);
        node.assertCopiedBy(replica);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SUNIONSTORE old set other",
                "SUNIONSTORE set set other",
                "SINTERSTORE old set set",
                "SDIFFSTORE set set other",
                "ZUNIONSTORE old 2 set other",
                "ZINTERSTORE set 1 set",
                "SORT set ALPHA STORE old",
                "COPY set old REPLACE",
                "COPY set absent",
                "COPY set absent DB 1"
            })
    void aResultThatDoesNotFitChangesNothing(String line) {
        for (int i = 0; i < 600; i++) {
            node.ask("SADD", "set", i + "x".repeat(10_000));
        }
        node.call("SADD other a b");
        node.call("SET old value PX 5000");

        assertRefusedWhole(line);
    }

    /** Each size of block takes a page, so these values need more than a write has in reserve, though they are not big. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SADD k #",
                "ZADD k 0 #",
                "HSETEX k EX 99 FIELDS 1 # v",
                "SADDEX k EX 99 MEMBERS 1 #",
                "ZADDEX k EX 99 MEMBERS 1 0 #"
            })
    void aCopyOfManySizesOfBlockThatDoesNotFitLeavesItsTarget(String line) {
        for (int length = 16; length < 12_000; length += length / 10) {
            node.call(line.replace("#", "x".repeat(length)));
        }
        node.call("SET old value");
        node.takeAllMemory();
        allow(2 << 20);
        String before = digest(node);

        node.expect("COPY k old REPLACE -> " + REFUSAL);
        assertThat(digest(node)).isEqualTo(before);
        node.assertCopiedBy(replica);
    }

    @ParameterizedTest
    @CsvSource({
        "HSET k m# value#, HDEL k m#",
        "HSETEX k EX 99 FIELDS 1 m# value#, HDEL k m#",
        "SADD k member#, SREM k member#",
        "SADD k #, SREM k #",
        "ZADD k # member#, ZREM k member#",
        "RPUSH k element#, LREM k 1 element#",
        "LPUSH k element#, RPOP k",
        "RPUSH k element#, LPOP k"
    })
    void aPackedCollectionShrinksWhenNoSmallerBlockCanBeHad(String adding, String removing) {
        for (int i = 0; i < 100; i++) {
            node.call(adding.replace("#", Integer.toString(i)));
        }
        node.takeAllMemory();

        for (int i = 0; i < 100; i++) {
            assertThat(node.call(removing.replace("#", Integer.toString(i)))).isIn("1", "\"element" + i + "\"");
            node.assertCopiedBy(replica);
        }
        node.expect("EXISTS k -> 0");
    }

    @Test
    void renamingALargeStringTakesNoMoreMemory() {
        node.ask("SET", "large", LARGE);
        node.ask("SADD", "set", "m".repeat(100));
        allow(0);

        node.expect("RENAME large set -> OK \n STRLEN set -> " + LARGE.length());
        node.assertCopiedBy(replica);
    }

    @Test
    void whatACommandDidBeforeMemoryRanOutIsWhatTheStreamSays() {
        node.expect("SET second old PX 5000");
        allow(4 << 20);

        assertThat(node.call("MSET first " + LARGE + " second " + LARGE)).isEqualTo(REFUSAL);
        node.expect("GET second -> \"old\"");
        node.assertCopiedBy(replica);
    }

    @Test
    void anEarlierErrorInAStreamedTransactionDoesNotHideTheShortage() {
        Replayer replayer = node.engine.newReplayer();
        allow(0);
        replayer.apply(Request.of("MULTI"));
        replayer.apply(Request.of("UNKNOWN"));
        replayer.apply(Request.of("SET", "k", LARGE));

        assertThat(replayer.apply(Request.of("EXEC"))).isEqualTo(ReplayResult.OUT_OF_MEMORY);
    }

    @Test
    void aReplayedTransactionGoesNoFurtherThanTheCommandThatFindsNoMemory() {
        node.expect("SET order unpaid");
        Replayer replayer = node.engine.newReplayer();
        allow(0);
        replayer.apply(Request.of("MULTI"));
        replayer.apply(Request.of("XADD", "overdue", "1-0", "value", LARGE));
        replayer.apply(Request.of("DEL", "order"));

        assertThat(replayer.apply(Request.of("EXEC"))).isEqualTo(ReplayResult.OUT_OF_MEMORY);
        node.expect("EXISTS order -> 1");
    }

    @Test
    void aShortageThatEndsInAnExceptionDoesNotSpoilTheReplayAfterAReset() {
        Replayer replayer = node.engine.newReplayer();
        allow(0);
        node.engine.executor().afterwards(() -> {
            throw new MemoryExhaustedException("the test says so");
        });
        assertThatThrownBy(() -> replayer.apply(Request.of("XADD", "overdue", "1-0", "value", LARGE)))
                .isInstanceOf(MemoryExhaustedException.class);

        allow(Integer.MAX_VALUE);
        replayer.reset(0);

        assertThat(replayer.apply(Request.of("INCR", "n"))).isEqualTo(ReplayResult.APPLIED);
        node.expect("EXISTS n -> 1");
    }

    private void assertRefusedWhole(String line) {
        Memory memory = node.engine.keyspace().memory();
        node.engine.keyspace().database(1);
        String before = digest(node);
        long usedBytes = memory.usedBytes();
        node.effects();
        allow(0);

        assertThat(node.call(line)).isEqualTo(REFUSAL);
        assertThat(digest(node)).isEqualTo(before);
        assertThat(node.effects()).isEmpty();
        assertThat(memory.usedBytes()).isEqualTo(usedBytes);
    }

    private void allow(long moreBytes) {
        Scarcity.impose(node.engine.keyspace().memory(), moreBytes);
    }

    private static String digest(TestNode of) {
        return Digests.ofAll(of.engine.keyspace()).toHex();
    }
}
