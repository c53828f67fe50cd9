package dev.ebb.commands.bitmaps;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.seeds.Seeds;
import dev.ebb.commands.TestNode;
import java.math.BigInteger;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BitmapCommandsTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    private final SplittableRandom random = Seeds.random();

    @Test
    void settingABitPadsTheStringAndSettingItAgainIsNoChange() {
        node.expect("""
                SETBIT k 9 1 -> 0
                SETBIT k 9 1 -> 1
                SETBIT k 23 0 -> 0
                GET k -> "\\x00@\\x00"
                GETBIT k 9 -> 1
                GETBIT k 4294967295 -> 0
                SETBIT k 4294967296 1 -> -ERR bit offset is not an integer or out of range
                SETBIT k 1 2 -> -ERR bit is not an integer or out of range
                """);
        assertThat(node.effects()).containsExactly("SETBIT k 9 1", "SETBIT k 23 0");
    }

    @Test
    void aClearBitIsFoundPastTheStringOnlyIfNoEndIsGiven() {
        node.expect("""
                SET k "\\xff\\xff"
                BITPOS k 0 -> 16
                BITPOS k 0 1 -> 16
                BITPOS k 0 0 -1 -> -1
                BITPOS k 0 2 -> -1
                BITPOS missing 0 -> 0
                BITPOS missing 1 -> -1
                BITCOUNT k -1 9223372036854775807 -> 8
                BITCOUNT k -5 -9 -> 0
                BITCOUNT k 1 -> -ERR syntax error
                """);
    }

    @Test
    void countsAndPositionsAgreeWithABitSetAcrossWords() {
        BitSet model = new BitSet();
        node.call("SETBIT k 399 0");
        for (int round = 0; round < 1000; round++) {
            int bit = random.nextInt(400);
            model.set(bit);
            node.call("SETBIT k " + bit + " 1");
            int from = random.nextInt(400);
            int last = random.nextInt(from, 400);
            String range = " " + from + " " + last + " BIT -> ";
            node.expect("BITCOUNT k" + range + model.get(from, last + 1).cardinality());
            node.expect("BITPOS k 1" + range + (model.nextSetBit(from) > last ? -1 : model.nextSetBit(from)));
            node.expect("BITPOS k 0" + range + (model.nextClearBit(from) > last ? -1 : model.nextClearBit(from)));
        }
    }

    @Test
    void bitopPadsShortSourcesAndMayOverwriteOne() {
        node.expect("""
                SETRANGE long 20000 "\\x0f"
                SETRANGE long 0 "\\x3c"
                SET short "\\xf0" EX 100
                BITOP AND and long short missing -> 20001
                BITCOUNT and -> 0
                BITOP XOR short short long -> 20001
                GETRANGE short 0 0 -> "\\xcc"
                TTL short -> -1
                BITOP OR or long short -> 20001
                BITCOUNT or -> 10
                BITOP NOT long long -> 20001
                BITCOUNT long -> 160000
                BITOP OR long missing -> 0
                EXISTS long -> 0
                BITOP NOT a b c -> -ERR BITOP NOT must be called with a single source key.
                """);
    }

    @Test
    void bitopAgreesWithABitSetWhicheverSourceItOverwrites() {
        List<String> keys = List.of("a", "b", "c");
        for (int round = 0; round < 60; round++) {
            String operator = List.of("AND", "OR", "XOR").get(round % 3);
            BitSet expected = null;
            for (String key : keys) {
                byte[] bytes = new byte[random.nextBoolean() ? 20_011 : random.nextInt(20_011)];
                for (int i = 0; i < bytes.length; i++) {
                    bytes[i] = (byte) random.nextInt(128);
                }
                node.ask("SET", key, new String(bytes, US_ASCII));
                BitSet bits = BitSet.valueOf(bytes);
                if (expected == null) {
                    expected = bits;
                } else if (operator.equals("AND")) {
                    expected.and(bits);
                } else if (operator.equals("OR")) {
                    expected.or(bits);
                } else {
                    expected.xor(bits);
                }
            }
            String target = keys.get(random.nextInt(3));
            node.call("BITOP " + operator + " " + target + " a b c");
            assertThat(BitSet.valueOf(node.ask("GET", target).text().getBytes(US_ASCII)))
                    .isEqualTo(expected);
            node.expect("BITCOUNT " + target + " -> " + expected.cardinality());
        }
    }

    @Test
    void aBadLaterStepStopsTheWholeBitfield() {
        node.expect("""
                BITFIELD k SET u8 0 1 GET u64 0 -> -ERR Invalid bitfield type...
                BITFIELD k SET u8 #2305843009213693952 1 -> -ERR bit offset is not an integer or out of range
                BITFIELD_RO k SET u8 0 1 -> -ERR BITFIELD_RO only supports the GET subcommand
                BITFIELD k GET u8 0 -> [0]
                EXISTS k -> 0
                BITFIELD k SET u8 #1 97 OVERFLOW SAT SET u8 #0 -1 -> [0, 0]
                GET k -> "\\xffa"
                """);
    }

    @Test
    void fieldsOfEveryWidthOverflowAsExactArithmeticSays() {
        for (int round = 0; round < 2000; round++) {
            boolean signed = random.nextBoolean();
            int width = random.nextInt(1, signed ? 65 : 64);
            BigInteger span = BigInteger.ONE.shiftLeft(width);
            BigInteger min = signed ? span.shiftRight(1).negate() : BigInteger.ZERO;
            BigInteger start = BigInteger.valueOf(random.nextLong()).mod(span).add(min);
            long increment = random.nextLong() >> random.nextInt(64);
            BigInteger sum = start.add(BigInteger.valueOf(increment));
            BigInteger wrapped = sum.subtract(min).mod(span).add(min);
            BigInteger clamped = sum.max(min).min(min.add(span).subtract(BigInteger.ONE));
            String field = (signed ? " i" : " u") + width + " " + random.nextInt(16) + " ";
            Map<String, Object> outcomes =
                    Map.of("WRAP", wrapped, "SAT", clamped, "FAIL", sum.equals(clamped) ? sum : "nil");
            outcomes.forEach((overflow, outcome) -> {
                node.call("BITFIELD k SET" + field + start);
                node.expect("BITFIELD k OVERFLOW " + overflow + " INCRBY" + field + increment + " GET" + field + " -> ["
                        + outcome + ", " + (outcome.equals("nil") ? start : outcome) + "]");
            });
        }
    }
}
