package dev.ebb.commands.digest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.TestNode;
import dev.ebb.keyspace.Keyspace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The digests are those that Redis 8.8 gives. */
class DigestsTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    private final Keyspace keyspace = node.engine.keyspace();

    @Test
    void everyTypeHasTheDigestThatRedisGivesIt() {
        node.expect("""
                SET t v PXAT 4000000000000
                ZADD z 1.5 a 1e30 b inf c 0.1 d 100000000000000000 e
                RPUSH l a b 3
SADD s a b 3
HSET h f v g w
                HPEXPIREAT h 4000000000000 FIELDS 1 f
                XADD x 1-2 f v g w
                XADD x 3-0 a b
                """);
        assertThat(digestOf("t")).isEqualTo("311b17018163335616e089f6b951c82c477335ac");
        assertThat(digestOf("l")).isEqualTo("09eb1fc9381ee92790d59930ab462945f8cd948b");
        assertThat(digestOf("s")).isEqualTo("aa475a4a8f122ca5936aa41d911aacf8c93b827d");
        assertThat(digestOf("z")).isEqualTo("a346858dc1ef098820703d6d3081eb6905c818db");
        assertThat(digestOf("h")).isEqualTo("355879033a5e790f0e021f3025ccea7312d9d282");
        assertThat(digestOf("x")).isEqualTo("6bd731140eb32c89140ae657fe753fdb34cbf525");
    }

    @Test
    void nothingHasADigestOfZeros() {
        assertThat(Digests.ofAll(keyspace).toHex())
                .isEqualTo(digestOf("missing"))
                .isEqualTo("0".repeat(40));
    }

    private String digestOf(String key) {
        return Digests.ofValue(keyspace, keyspace.database(0), Slice.of(key)).toHex();
    }
}
