package dev.ebb.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.resp.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CommandReplayerTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    private final Replayer replayer = node.engine.newReplayer();

    @Test
    void historyIsRepeatedWithoutExpiryOrAMemoryLimit() {
        node.configure("maxmemory 1");

        node.configure("proto-max-bulk-len 1mb");

        apply("SET visits 40 PXAT 5", "INCR visits", "PERSIST visits", "SETRANGE long 2000000 x");

        node.expect("GET visits -> \"41\"");
    }

    @Test
    void aTransactionIsAppliedWholeOrNotAtAll() {
        apply("MULTI", "SET a 1");
        node.expect("EXISTS a -> 0");
        replayer.reset(0);

        apply("MULTI", "SET b 1", "SET c 1", "EXEC");

        node.expect("MGET a b c -> [nil, \"1\", \"1\"]");
        assertThat(node.effects()).containsExactly("MULTI", "SET b 1", "SET c 1", "EXEC");
    }

    @Test
    void aCommandThatFailsIsReported() {
        assertThat(replayer.apply(Request.of("SELECT", "99")))
                .isEqualTo(new ReplayResult.Failed("select", "ERR DB index is out of range"));
        assertThat(replayer.apply(Request.of("SET", "k"))).isInstanceOf(ReplayResult.Failed.class);
        apply("SET k v");
    }

    @Test
    void everythingUnsupportedInATransactionIsNamed() {
        apply(
                "MULTI",
                "JSON.SET j $ 1",
                "SELECT 99",
                "SET a 1",
                "XGROUP SPLIT s g",
                "SET b 1 IFGT 0",
                "JSON.SET j $ 2",
                "INCR a 12345",
                "NO\r\nPE");

        assertThat(replayer.apply(Request.of("EXEC")))
                .isInstanceOfSatisfying(
                        ReplayResult.Unsupported.class,
                        result -> assertThat(result.names())
                                .containsExactly("json.set", "xgroup|split", "set IFGT", "incr option", "no??pe"));
        node.expect("MGET a b -> [\"1\", nil]");
    }

    private void apply(String... lines) {
        for (String line : lines) {
            assertThat(replayer.apply(Request.of(line.split(" ")))).isIn(ReplayResult.APPLIED, ReplayResult.HELD);
        }
    }
}
