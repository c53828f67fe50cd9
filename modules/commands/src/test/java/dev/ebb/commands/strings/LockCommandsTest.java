package dev.ebb.commands.strings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.TestNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LockCommandsTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    @Test
    void onlyTheOwnerExtendsOrReleasesALockAndTheEffectsArePlain() {
        node.expect("""
                SET lock me IFEQ me -> nil
                SET lock me IFNE me -> OK
                SET lock you IFEQ you GET -> "me"
                SET lock me IFEQ me PX 500 -> OK
                DELEX lock IFEQ you -> 0
                DELEX lock IFNE me -> 0
                DELIFEQ lock you -> 0
                DELIFEQ lock me -> 1
                DELEX lock IFNE me -> 0
                SET lock me
                DELEX lock IFEQ me -> 1
                """);
        assertThat(node.effects())
                .containsExactly(
                        "SET lock me",
                        "SET lock me PXAT " + (TestNode.START_MS + 500),
                        "DEL lock",
                        "SET lock me",
                        "DEL lock");
    }

    @Test
    void aComparisonNeedsAString() {
        node.expect("""
                HSET h f v
                SET h x IFNE y -> -WRONGTYPE...
                DELIFEQ h y -> -WRONGTYPE...
                DELEX h IFEQ y -> -ERR Key should be of string type if conditions are specified
                SET k v IFEQ a IFNE b -> -ERR syntax error
                DELEX h -> 1
                """);
    }

    @Test
    void msetexStoresAllOrNoneUnderOneDeadline() {
        node.expect("""
                MSETEX 2 a 1 b 2 NX EX 1 -> 1
                MSETEX 2 c 3 a 4 NX -> 0
                MSETEX 2 a 3 c 4 XX -> 0
                MSETEX 2 a 1 -> -ERR wrong number of key-value pairs
                MSETEX 1 a 1 GET -> -ERR syntax error
                """);
        String deadline = " PXAT " + (TestNode.START_MS + 1000);
        assertThat(node.effects()).containsExactly("MULTI", "SET a 1" + deadline, "SET b 2" + deadline, "EXEC");
    }
}
