package dev.ebb.commands.hashes;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.stats.Section;
import dev.ebb.commands.TestNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The RDB forms of a hash, as payloads for RESTORE. In each, a is 1 and b is 2, and only b can have a deadline. */
class HashFormsTest {
    private static final String DEADLINE = "0040c59ab5010000";
    private static final long DEADLINE_MS = Long.reverseBytes(HexFormat.fromHexDigitsToLong(DEADLINE));
    private static final String TIMED_LISTPACK =
            "1d 1d000000 0600 816102 0101 0001 816202 0201 f4" + DEADLINE + "09 ff";

    @RegisterExtension
    private final TestNode node = new TestNode();

    @ParameterizedTest
    @CsvSource({
        "11, 04 02 0161 c001 0162 0132",
        "3, 09 0d 02 0161 0100 31 0162 0101 32 00 ff",
        "9, 0d 15 15000000 12000000 0400 000161 03f2 020162 03f3 ff",
        "11, 10 11 11000000 0400 816102 0101 816202 0201 ff"
    })
    void everyPlainFormIsRead(int version, String body) {
        assertThat(restore(version, body)).isEqualTo("OK");
        node.expect("HGETALL h -> [\"a\", \"1\", \"b\", \"2\"]");
    }

    @ParameterizedTest
    @CsvSource({
        "12, 16 02 00 0161 0131 81000001b59ac54000 0162 0132",
        "12, 17" + TIMED_LISTPACK,
        "14, 18" + DEADLINE + "02 00 0161 0131 01 0162 0132",
        "12, 19" + DEADLINE + TIMED_LISTPACK,
        "80, 16 02 0161 0131 ffffffffffffffff 0162 0132" + DEADLINE
    })
    void everyTimedFormIsReadAndReplicatedAsBothRedisAndValkeyTakeIt(int version, String body) {
        assertThat(restore(version, body)).isEqualTo("OK");
        node.expect("HMGET h a b -> [\"1\", \"2\"]");
        node.expect("HPEXPIRETIME h FIELDS 2 a b -> [-1, " + DEADLINE_MS + "]");
        assertThat(node.effects()).endsWith("HPEXPIREAT h " + DEADLINE_MS + " FIELDS 1 b", "EXEC");
    }

    @ParameterizedTest
    @CsvSource({
        "11, 04 00",
        "11, 04 02 0161 0131 0161 0132",
        "11, 04 02 0161 0131",
        "11, 10 0a 0a000000 0100 816102 ff",
        "3, 09 07 02 0161 0100 31 ff",
        "12, 18 0100000000000000 02 01 0161 0131 01 0161 0132",
        "12, 18 ffffffffffffffff 01 01 0161 0131",
        "80, 16 01 0161 0131 feffffffffffffff",
        "80, 18" + DEADLINE + "01 01 0161 0131"
    })
    void aMalformedHashIsRefusedAndLeavesNothing(int version, String body) {
        node.call("DBSIZE");
        long before = node.engine.keyspace().memory().usedBytes();

        assertThat(restore(version, body)).isEqualTo("-ERR Bad data format");
        assertThat(node.engine.keyspace().memory().usedBytes()).isEqualTo(before);
        assertThat(node.effects()).isEmpty();
    }

    @Test
    void aCopyAndADumpKeepTheDeadlines() {
        node.call("HSETEX source PX 500 FIELDS 1 a 1");
        node.call("COPY source copy");
        node.call("RESTORE restored 0 " + node.call("DUMP source"));
        node.expect("""
                HPTTL copy FIELDS 1 a -> [500]
                HPTTL restored FIELDS 1 a -> [500]
                """);
        assertThat(node.info(Section.KEYSPACE, "db0")).endsWith("subexpiry=3");
    }

    @Test
    void aFileIsVersion12OnlyWhileAFieldHasADeadline() throws IOException {
        node.call("HSETEX h EX 5 FIELDS 1 a 1");
        assertThat(savedMagic()).isEqualTo("REDIS0012");
        node.call("HPERSIST h FIELDS 1 a");
        assertThat(savedMagic()).isEqualTo("REDIS0011");
    }

    private String savedMagic() throws IOException {
        node.reload();
        try (InputStream file = node.disk.read(node.engine.rdb().file())) {
            return new String(file.readNBytes(9), US_ASCII);
        }
    }

    /** A checksum of zero stands for none. */
    private String restore(int version, String body) {
        String payload = body.replace(" ", "") + "%02x00".formatted(version) + "00".repeat(Long.BYTES);
        return node.call("RESTORE h 0 " + Words.quote(Slice.of(HexFormat.of().parseHex(payload))));
    }
}
