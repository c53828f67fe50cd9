package dev.ebb.commands.transactions;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.commands.Command;
import dev.ebb.commands.TestClient;
import dev.ebb.commands.TestNode;
import dev.ebb.commands.declaration.Group;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.resp.Request;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionMemoryTest {
    private static final String VALUE = "x".repeat(100_000);

    @RegisterExtension
    final TestNode node = new TestNode();

    private final ChunkPool buffers = node.engine.keyspace().buffers();
    private final TestClient client = node.connect();

    @ParameterizedTest
    @ValueSource(strings = {"EXEC", "DISCARD", "RESET", "EXEC with words", "UNKNOWN"})
    void theQueueIsGivenBackHoweverTheTransactionEnds(String end) {
        client.expect("MULTI \n SET k " + VALUE);
        assertThat(buffers.usedBytes(Purpose.REQUESTS)).isGreaterThan(VALUE.length());

        client.call(end);

        assertThat(buffers.usedBytes(Purpose.REQUESTS)).isZero();
    }

    @Test
    void aClientThatLeavesGivesItsQueueBack() {
        client.expect("MULTI \n SET k " + VALUE);

        client.session().closed();

        assertThat(buffers.usedBytes(Purpose.REQUESTS)).isZero();
    }

    @Test
    void aTransactionRunsToItsEndThoughOneOfItsCommandsClosesItsClient() {
        node.engine
                .table()
                .add(
                        Group.SERVER,
                        List.of(Command.of("LEAVE")
                                .handler(call -> call.session().closed())));
        client.expect("MULTI \n INCR n \n LEAVE \n INCR n");

        client.send(Request.of("EXEC"));

        node.expect("GET n -> \"2\"");
        assertThat(buffers.usedBytes(Purpose.REQUESTS)).isZero();
    }

    @Test
    void aTransactionPastTheLimitOnBuffersIsRefusedWhole() {
        node.configure("maxmemory-buffers 2mb");
        client.expect("MULTI");

        List<String> replies = Stream.generate(() -> TestClient.show(client.ask("SET", "k", VALUE)))
                .limit(30)
                .toList();

        assertThat(replies)
                .startsWith("QUEUED")
                .filteredOn(reply -> reply.startsWith("-OOM"))
                .hasSize(1);
        assertThat(buffers.usedBytes(Purpose.REQUESTS)).isZero();
        client.expect("EXEC -> -EXECABORT... \n EXISTS k -> 0 \n MULTI \n INCR n \n EXEC -> [1]");
    }

    @Test
    void aTransactionWhoseEffectsDoNotFitBesideItsQueueRunsNoneOfItsCommands() {
        node.configure("maxmemory-buffers 2mb");
        client.expect("MULTI");
        for (int i = 0; i < 12; i++) {
            client.expect("RPUSH list " + VALUE + " -> QUEUED");
        }

        client.expect("EXEC -> -OOM... \n EXISTS list -> 0");
        assertThat(buffers.usedBytes(Purpose.REQUESTS)).isZero();
    }

    @Test
    void aReplayedTransactionIsAppliedWhateverTheLimit() {
        node.configure("maxmemory-buffers 2mb");
        Replayer replayer = node.engine.newReplayer();
        replayer.apply(Request.of("MULTI"));
        for (int i = 0; i < 30; i++) {
            assertThat(replayer.apply(Request.of("RPUSH", "list", VALUE))).isEqualTo(ReplayResult.HELD);
        }

        assertThat(replayer.apply(Request.of("EXEC"))).isEqualTo(ReplayResult.APPLIED);
        node.expect("LLEN list -> 30");
        node.engine.keyspace().effects().drain();
        assertThat(buffers.usedBytes(Purpose.EFFECTS)).isZero();
    }

    @Test
    void aReplayedTransactionThatIsCutShortIsGivenBack() {
        Replayer replayer = node.engine.newReplayer();
        replayer.apply(Request.of("MULTI"));
        replayer.apply(Request.of("SET", "k", VALUE));
        assertThat(buffers.usedBytes(Purpose.EFFECTS)).isGreaterThan(VALUE.length());

        replayer.reset(0);

        assertThat(buffers.usedBytes(Purpose.EFFECTS)).isZero();
    }
}
