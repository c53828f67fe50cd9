package dev.ebb.commands.hashes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.TestNode;
import dev.ebb.commands.digest.Digests;
import dev.ebb.keyspace.Keyspace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HashCommandsTest {
    @RegisterExtension
    private final TestNode node = new TestNode();

    @ParameterizedTest
    @ValueSource(ints = {0, 512})
    void packedAndLinkedHashesAnswerAlike(int packedEntries) {
        node.configure("hash-max-listpack-entries " + packedEntries);
        node.expect("""
                HSET h a 1 b 22 a 3 -> 2
                HSETNX h a 9 -> 0
                HMGET h a b c -> ["3", "22", nil]
                HSTRLEN h b -> 2
                HEXISTS h c -> 0
                HLEN h -> 2
                HSCAN h 0 MATCH b -> ["0", ["b", "22"]]
                HSCAN h 0 MATCH b NOVALUES -> ["0", ["b"]]
                HDEL h b b c -> 1
                HGETALL h -> ["a", "3"]
                HKEYS h -> ["a"]
                HVALS h -> ["3"]
                HRANDFIELD h -2 WITHVALUES -> ["a", "3", "a", "3"]
                HRANDFIELD h 5 -> ["a"]
                HDEL h a -> 1
                EXISTS h -> 0
                """);
    }

    @Test
    void aHashIsLinkedOnceItHasTooManyFieldsOrTooLongAString() {
        node.configure("hash-max-listpack-entries 2");
        node.configure("hash-max-listpack-value 4");
        node.expect("""
                HSET many a 1 b 2 b four
                OBJECT ENCODING many -> "listpack"
                HSET many c 3
                OBJECT ENCODING many -> "hashtable"
                HMGET many a b c -> ["1", "four", "3"]
                HSET long a 1 a fives
                OBJECT ENCODING long -> "hashtable"
                """);
    }

    @Test
    void aRefusedCommandLeavesNoKeyAndNoEffect() {
        node.expect("""
                HSET h a 1 b -> -ERR wrong number of arguments for 'hset' command
                HINCRBY h a x -> -ERR value is not an integer or out of range
                HINCRBYFLOAT h a inf -> -ERR value is NaN or Infinity
                HSETEX h FXX FIELDS 1 a 1 -> 0
                EXISTS h -> 0
                """);
        assertThat(node.effects()).isEmpty();
    }

    @Test
    void theDigestIsTheOneThatRedisGives() {
        node.call("HSET h b 2 a 1");
        assertThat(digest()).isEqualTo("6c8f22b3bf510fdcfd6122dd0f908a80e88243bf");
        node.call("HEXPIRE h 100 FIELDS 1 a");
        assertThat(digest()).isEqualTo("c07db73128914a41e685572f9d83e5ec946f598d");
    }

    @Test
    void aDecimalSumIsReplicatedAsItsResult() {
        node.expect("""
                HINCRBYFLOAT h a 0.1 -> "0.1"
                HINCRBYFLOAT h a 0.2 -> "0.3"
                HINCRBY h a 1 -> -ERR hash value is not an integer
                HINCRBY h n 9223372036854775807 -> 9223372036854775807
                HINCRBY h n 1 -> -ERR increment or decrement would overflow
                """);
        assertThat(node.effects()).containsExactly("HSET h a 0.1", "HSET h a 0.3", "HINCRBY h n 9223372036854775807");
    }

    private String digest() {
        Keyspace keyspace = node.engine.keyspace();
        return Digests.ofValue(keyspace, keyspace.database(0), Slice.of("h")).toHex();
    }
}
