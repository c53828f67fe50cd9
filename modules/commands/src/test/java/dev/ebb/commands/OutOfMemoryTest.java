package dev.ebb.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.digest.Digests;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.keyspace.memory.Scarcity;
import dev.ebb.resp.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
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
        assertReplicaAgrees();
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
        assertReplicaAgrees();
    }

    @Test
    void renamingALargeStringTakesNoMoreMemory() {
        node.ask("SET", "large", LARGE);
        node.ask("SADD", "set", "m".repeat(100));
        allow(0);

        node.expect("RENAME large set -> OK \n STRLEN set -> " + LARGE.length());
        assertReplicaAgrees();
    }

    @Test
    void whatACommandDidBeforeMemoryRanOutIsWhatTheStreamSays() {
        node.expect("SET second old PX 5000");
        allow(4 << 20);

        assertThat(node.call("MSET first " + LARGE + " second " + LARGE)).isEqualTo(REFUSAL);
        node.expect("GET second -> \"old\"");
        assertReplicaAgrees();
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

    private void allow(long moreBytes) {
        Scarcity.impose(node.engine.keyspace().memory(), moreBytes);
    }

    private void assertReplicaAgrees() {
        node.replicateTo(replica);
        assertThat(digest(replica)).isEqualTo(digest(node));
    }

    private static String digest(TestNode of) {
        return Digests.ofAll(of.engine.keyspace()).toHex();
    }
}
