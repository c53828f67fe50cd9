package dev.ebb.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.keyspace.memory.Memory;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No chore runs in these tests, as none does within a pipeline, a transaction or a script. */
class FreeingTest {
    private static final int ROUNDS = 20;

    @RegisterExtension
    private final TestNode node = new TestNode();

    private final Memory memory = node.engine.keyspace().memory();
    private long setBytes;

    @BeforeEach
    void addABigSet() {
        node.ask(sadd("set"));
        setBytes = memory.usedBytes();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SUNIONSTORE out set",
                "COPY set out REPLACE",
                "COPY set out; UNLINK out",
                "COPY set out; SET out small; DEL out",
                "COPY set new; RENAME new out",
                "COPY set out; PEXPIRE out 0",
                "COPY set out DB 1; SELECT 1; FLUSHDB ASYNC; SELECT 0"
            })
    void discardedValuesAreFreedAsFastAsTheyAreMade(String round) {
        node.call("MULTI");
        for (int i = 0; i < ROUNDS; i++) {
            List.of(round.split("; ")).forEach(node::call);
        }

        assertThat(node.call("EXEC")).doesNotContain("ERR");
        assertThat(memory.allocatedBytes()).isLessThan(4 * setBytes);
    }

    @Test
    void aReplicaKeepsPaceWithItsPrimary() {
        try (TestNode replica = new TestNode()) {
            replica.engine.keyspace().rules().setReplica(true);
            for (int i = 0; i < ROUNDS; i++) {
                node.call("SUNIONSTORE out set");
            }

            node.replicateTo(replica);

            assertThat(replica.engine.keyspace().memory().allocatedBytes()).isLessThan(4 * setBytes);
        }
    }

    @Test
    void aTableThatASnapshotHoldsDoesNotHoldUpLaterOnes() {
        node.engine.rdb().save(failure -> assertThat(failure).isNull());
        node.engine.snapshots().startNext();

        for (int i = 0; i < ROUNDS; i++) {
            node.engine.keyspace().flushAll();
            node.ask(sadd("set"));
        }

        assertThat(memory.allocatedBytes()).isLessThan(4 * setBytes);
        node.runChores();
        assertThat(memory.doomedBytes()).isZero();
    }

    @Test
    void aDeletionAloneLeavesTheFreeingToTheBackground() {
        node.expect("UNLINK set -> 1");

        assertThat(memory.allocatedBytes()).isGreaterThan(setBytes * 9 / 10);
        node.runChores();
        assertThat(memory.doomedBytes()).isZero();
    }

    private static String[] sadd(String key) {
        Stream<String> members = IntStream.range(0, 600).mapToObj(i -> i + "m".repeat(500));
        return Stream.concat(Stream.of("SADD", key), members).toArray(String[]::new);
    }
}
