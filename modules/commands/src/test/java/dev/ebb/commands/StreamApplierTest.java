package dev.ebb.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.keyspace.effects.EffectApplier;
import dev.ebb.resp.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StreamApplierTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    private final EffectApplier applier = node.engine.newApplier();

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
        applier.reset(0);

        apply("MULTI", "SET b 1", "SET c 1", "EXEC");

        node.expect("MGET a b c -> [nil, \"1\", \"1\"]");
        assertThat(node.effects()).containsExactly("MULTI", "SET b 1", "SET c 1", "EXEC");
    }

    @Test
    void aCommandThatFailsIsReported() {
        assertThat(applier.apply(Request.of("NOPE"))).isEqualTo("ERR unknown command 'NOPE'");
        assertThat(applier.apply(Request.of("SELECT", "99"))).isEqualTo("ERR DB index is out of range");
    }

    private void apply(String... lines) {
        for (String line : lines) {
            assertThat(applier.apply(Request.of(line.split(" ")))).isNull();
        }
    }
}
