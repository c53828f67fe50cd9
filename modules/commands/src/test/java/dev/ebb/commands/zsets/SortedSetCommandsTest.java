package dev.ebb.commands.zsets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.TestClient;
import dev.ebb.commands.TestNode;
import dev.ebb.resp.Reply;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test runs on packed sets and on indexed ones. */
@ParameterizedClass
@ValueSource(ints = {128, 0})
class SortedSetCommandsTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    @Test
    void aSetThatIsNamedTwiceIsWeightedTwiceAndLeavesNoDifference() {
        node.expect("""
                ZADD z 1 a 2 b
                ZINTER 2 z z WEIGHTS 2 3 WITHSCORES -> ["a", "5", "b", "10"]
                ZDIFF 2 z z -> []
                ZDIFF 3 z missing missing -> ["a", "b"]
                """);
    }

    @Test
    void smallSetsTellApartNamesThatEndAlike() {
        node.expect("""
                ZADD z 1 "" 2 a 3 "\\x00a" 4 12345678 5 x12345678 6 y12345678 -> 6
                ZMSCORE z "" a "\\x00a" 12345678 y12345678 z12345678 -> ["1", "2", "3", "4", "6", nil]
                """);
    }

    SortedSetCommandsTest(int packedEntries) {
        node.configure("zset-max-listpack-entries " + packedEntries);
    }

    @Test
    void negativeZeroIsStoredAsZero() {
        node.expect("""
                ZADD z 0 a                   -> 1
                ZUNIONSTORE z 1 z WEIGHTS -3 -> 1
                ZSCORE z a                   -> "0"
                ZADD z -0 b                  -> 1
                ZSCORE z b                   -> "0"
                """);
    }

    @Test
    void zaddObeysItsConditionsAndChangesNothingOnAnError() {
        node.expect("""
                ZADD z XX 1 a          -> 0
                EXISTS z               -> 0
                ZADD z 1 a 2 b         -> 2
                ZADD z NX 5 a 3 c      -> 1
                ZADD z GT CH 0 a 4 b   -> 1
                ZADD z LT INCR 1 a     -> nil
                ZINCRBY z 0.5 a        -> "1.5"
                ZADD z 9 a nan b       -> -ERR value is not a valid float
                ZADD z NX XX 1 a       -> -ERR XX and NX options...
                ZADD z GT LT 1 a       -> -ERR GT, LT, and/or NX options...
                ZADD z INCR 1 a 2 b    -> -ERR INCR option supports...
                ZADD z inf c           -> 0
                ZINCRBY z -inf c       -> -ERR resulting score is not a number (NaN)
                ZMSCORE z a b c d      -> ["1.5", "4", "inf", nil]
                ZREVRANK z a WITHSCORE -> [2, "1.5"]
                ZRANK z d              -> nil
                ZREM z a b c d         -> 3
                EXISTS z               -> 0
                """);
    }

    @Test
    void rangesSelectByRankScoreAndName() {
        node.expect("""
                ZADD z 1 a 2 b 2 c 3 d 4 e
                ZRANGE z -2 9 WITHSCORES                 -> ["d", "3", "e", "4"]
                ZREVRANGE z 0 1                          -> ["e", "d"]
                ZRANGE z (1 3 BYSCORE LIMIT 1 5          -> ["c", "d"]
                ZRANGE z +inf 2 BYSCORE REV LIMIT 1 2    -> ["d", "c"]
                ZRANGEBYSCORE z -inf +inf LIMIT -1 2     -> []
                ZCOUNT z (2 1e999                        -> 2
                ZCOUNT z 3 2                             -> 0
                ZCOUNT z x 2                             -> -ERR min or max is not a float
                ZRANGE z 0 1 LIMIT 0 1                   -> -ERR syntax error, LIMIT is only...
                ZRANGESTORE z z 1 -1                     -> 4
                ZREMRANGEBYSCORE z 2 (3                  -> 2
                ZREMRANGEBYRANK z -1 -1                  -> 1
                ZRANGE z 0 -1                            -> ["d"]
                ZRANGESTORE z absent 0 -1                -> 0
                EXISTS z                                 -> 0
                ZADD names 0 a 0 ab 0 b 0 c
                ZRANGEBYLEX names (a [b                  -> ["ab", "b"]
                ZREVRANGEBYLEX names + - LIMIT 0 1       -> ["c"]
                ZLEXCOUNT names a +                      -> -ERR min or max not valid string range item
                ZREMRANGEBYLEX names - (b                -> 2
                """);
    }

    @Test
    void resp3PairsEachNameWithItsScore() {
        node.expect("""
                HELLO 3
                ZADD z 1 a 2.5 b 3 c
                ZRANGE z 0 1 WITHSCORES -> [["a", 1], ["b", 2.5]]
                ZPOPMAX z               -> ["c", 3]
                ZPOPMAX z 1             -> [["b", 2.5]]
                """);
    }

    @Test
    void setsCombineWithWeightsAndPlainSetsScoreOne() {
        node.expect("""
                ZADD x 1 a 2 b 3 c inf d
                ZADD y 10 b -inf d
                SADD s c e
                SET text v
                ZUNION 3 x y s WITHSCORES                         -> ["d", "0", "a", "1", "e", "1", "c", "4", "b", "12"]
                ZINTER 2 x y WEIGHTS 6 1 AGGREGATE MIN WITHSCORES -> ["d", "-inf", "b", "10"]
                ZDIFF 3 x y s                                     -> ["a"]
                ZDIFF 2 s x WITHSCORES                            -> ["e", "1"]
                ZINTERCARD 3 x x none                             -> 0
                ZINTERCARD 2 x x LIMIT 1                          -> 1
                ZINTERCARD 2 x x LIMIT 3                          -> 3
                ZINTERSTORE x 2 x s                               -> 1
                ZSCORE x c                                        -> "4"
                ZUNIONSTORE x 2 x text                            -> -WRONGTYPE...
                ZUNION 2 x y WEIGHTS 1                            -> -ERR syntax error
                """);
    }

    @Test
    void aBlockedPopIsServedByTheNextAddAndEntersTheStreamAsAPlainPop() {
        TestClient first = node.connect();
        TestClient second = node.connect();
        assertThat(first.call("BZPOPMIN other z 0")).isEqualTo(TestClient.WAITING);
        assertThat(second.call("BZMPOP 0 1 z MAX COUNT 5")).isEqualTo(TestClient.WAITING);

        node.call("ZADD z 1 a 2 b 3 c");

        assertThat(first.read()).isEqualTo("[\"z\", \"a\", \"1\"]");
        assertThat(second.read()).isEqualTo("[\"z\", [[\"c\", \"3\"], [\"b\", \"2\"]]]");
        assertThat(node.effects()).containsExactly("ZADD z 1 a 2 b 3 c", "ZPOPMIN z", "ZPOPMAX z 2");
    }

    @Test
    void aRangeOfNamesAmongDifferentScoresEntersTheStreamAsRanks() {
        node.call("ZADD z 1 a 2 b 3 c");
        node.effects();
        node.call("ZRANGESTORE copy z [b + BYLEX");
        node.call("ZREMRANGEBYLEX z - [b");
        assertThat(node.effects()).containsExactly("ZRANGESTORE copy z 1 2", "ZREMRANGEBYRANK z 0 1");
    }

    @Test
    void samplesAndScansShowTheMembers() {
        node.expect("""
                ZADD z 0.5 a
                ZRANDMEMBER z               -> "a"
                ZRANDMEMBER z -2 WITHSCORES -> ["a", "0.5", "a", "0.5"]
                ZRANDMEMBER z 2             -> ["a"]
                ZADD z 2 b
                ZSCAN z 0 MATCH a*          -> ["0", ["a", "0.5"]]
                """);
    }

    @Test
    void smallAndBigSetsSurviveAReloadAndReachAReplica() throws IOException {
        node.call("ZADD small -inf a 0.1 b 7 12");
        for (int i = 0; i < 3000; i++) {
            node.ask("ZADD", "big", Double.toString(i % 100 / 8.0), "member".repeat(15) + i);
        }
        Reply big = node.ask("ZRANGE", "big", "0", "-1", "WITHSCORES");
        try (TestNode replica = new TestNode()) {
            node.replicateTo(replica);
            replica.reload();
            replica.expect("ZRANGE small 0 -1 WITHSCORES -> [\"a\", \"-inf\", \"b\", \"0.1\", \"12\", \"7\"]");
            assertThat(replica.ask("ZRANGE", "big", "0", "-1", "WITHSCORES")).isEqualTo(big);
        }
    }
}
