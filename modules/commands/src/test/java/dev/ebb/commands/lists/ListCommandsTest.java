package dev.ebb.commands.lists;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.TestNode;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ListCommandsTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    @ParameterizedTest
    @ValueSource(ints = {2, 128})
    void aListBehavesAlikeWhetherPackedOrChained(int limit) {
        node.configure("list-max-listpack-size " + limit);
        node.expect("""
                LPUSHX k a                -> 0
                RPUSH k c d a c           -> 4
                LPUSH k b a               -> 6
                LINSERT k AFTER c x       -> 7
                LINSERT k BEFORE no x     -> -1
                LSET k -4 y               -> OK
                LRANGE k -100 100         -> ["a", "b", "c", "y", "d", "a", "c"]
                LINDEX k -3               -> "d"
                LINDEX k 7                -> nil
                LPOS k c RANK 2           -> 6
                LPOS k a RANK -1 COUNT 0  -> [5, 0]
                LPOS k d MAXLEN 4         -> nil
                LREM k -1 a               -> 1
                LTRIM k 1 -2              -> OK
                LMOVE k k LEFT RIGHT      -> "b"
                RPOPLPUSH k j             -> "b"
                LPOP k 0                  -> []
                LMPOP 2 no k RIGHT COUNT 2 -> ["k", ["d", "y"]]
                RPOP k 5                  -> ["c"]
                EXISTS k                  -> 0
                LLEN j                    -> 1
                """);
    }

    @Test
    void aRefusedCommandChangesNothing() {
        node.expect("""
                RPUSH k a
                SET text v
                RPOPLPUSH k text             -> -WRONGTYPE ...
                LMOVE k j UP LEFT            -> -ERR syntax error
                LSET k 1 x                   -> -ERR index out of range
                LSET k 9223372036854775807 x -> -ERR index out of range
                LSET no 0 x                  -> -ERR no such key
                LPOP k -1                    -> -ERR value is out of range, must be positive
                LPOS k a RANK 0              -> -ERR RANK can't be zero...
                LRANGE k 0 -1                -> ["a"]
                """);
        assertThat(node.effects()).containsExactly("RPUSH k a", "SET text v");
    }

    @Test
    void blockingAndChoosingCommandsEnterTheStreamAsPlainOnes() {
        node.expect("""
                RPUSH k 1 2 3 4 5
                BLPOP no k 0
                BLMOVE k j RIGHT LEFT 0
                BRPOPLPUSH k j 0
                BLMPOP 0 2 no k RIGHT COUNT 9
                """);
        assertThat(node.effects())
                .containsExactly("RPUSH k 1 2 3 4 5", "LPOP k", "LMOVE k j RIGHT LEFT", "RPOPLPUSH k j", "RPOP k 2");
    }

    @Test
    void smallAndBigListsSurviveAReloadAndReachAReplica() throws IOException {
        node.expect("RPUSH small 1 \"\" b");
        IntStream.range(0, 400).forEach(i -> node.ask("LPUSH", "big", i + "x".repeat(1000)));
        String big = node.call("LRANGE big 0 -1");
        try (TestNode replica = new TestNode()) {
            node.replicateTo(replica);
            assertThat(replica.call("LRANGE big 0 -1")).isEqualTo(big);
        }
        node.reload();
        assertThat(node.call("LRANGE big 0 -1")).isEqualTo(big);
        node.expect("LRANGE small 0 -1 -> [\"1\", \"\", \"b\"]");
    }
}
