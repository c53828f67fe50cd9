package dev.ebb.commands.hashes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.stats.Section;
import dev.ebb.commands.TestNode;
import dev.ebb.keyspace.ChangeListener;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.resp.Reply;
import dev.ebb.resp.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FieldExpiryTest {
    private static final long IN_A_SECOND = TestNode.START_MS + 1000;

    @RegisterExtension
    private final TestNode node = new TestNode();

    private final Keyspace keyspace = node.engine.keyspace();

    @Test
    void eachFieldGetsItsOwnAnswerAndOnlyChangesAreReplicated() {
        node.call("HSET h a 1 b 2 c 3");
        node.effects();
        node.expect("""
                HEXPIRE h 1 FIELDS 2 a z -> [1, -2]
                HEXPIRE h 1 NX FIELDS 2 a b -> [0, 1]
                HEXPIRE h 5 GT FIELDS 1 c -> [0]
                HPERSIST h FIELDS 3 b c z -> [1, -1, -2]
                HPTTL h FIELDS 3 a b z -> [1000, -1, -2]
                HEXPIRE h 0 FIELDS 2 c c -> [2, -2]
                HINCRBYFLOAT h a 1 -> "2"
                HSETEX h FNX PX 1000 FIELDS 1 d 4 -> 1
                HSETEX h FNX FIELDS 2 e 5 d 4 -> 0
                HGETEX h PERSIST FIELDS 2 d z -> ["4", nil]
                HGETDEL h FIELDS 2 d d -> ["4", nil]
                """);
        assertThat(node.effects())
                .containsExactly(
                        "HPEXPIREAT h " + IN_A_SECOND + " FIELDS 1 a",
                        "HPEXPIREAT h " + IN_A_SECOND + " FIELDS 1 b",
                        "HPERSIST h FIELDS 1 b",
                        "HDEL h c",
                        "HSETEX h KEEPTTL FIELDS 1 a 2",
                        "HSETEX h PXAT " + IN_A_SECOND + " FIELDS 1 d 4",
                        "HPERSIST h FIELDS 1 d",
                        "HDEL h d");
    }

    @Test
    void aFieldLivesThroughItsDeadlineAndTakesTheKeyAlongIfItIsTheLast() {
        List<String> events = new ArrayList<>();
        keyspace.listen(new ChangeListener() {
            @Override
            public void changed(Database database, Slice key, KeyEvent event) {
                events.add(event.name());
            }
        });
        node.call("HSETEX h EX 1 FIELDS 1 a 1");
        node.effects();
        node.advance(1000);
        node.expect("HGET h a -> \"1\"");
        assertThat(node.info(Section.KEYSPACE, "db0")).endsWith("subexpiry=1");

        node.advance(1);
        node.expect("EXISTS h -> 0");
        assertThat(node.effects()).containsExactly("HDEL h a");
        assertThat(events).containsExactly("new", "hset", "hexpire", "hexpired", "del");
        assertThat(node.info(Section.STATS, "expired_subkeys")).isEqualTo("1");
    }

    @ParameterizedTest
    @CsvSource({"periodic, 1000", "timer, 1000", "lazy, 0"})
    void untouchedFieldsGoByTheStrategyWhereverTheirHashHasMoved(String strategy, String expired) {
        node.configure("expire-strategy " + strategy);
        fill(1000, "v");
        node.expect("""
                RENAME h renamed
                EXPIRE renamed 100
                MOVE renamed 1
                SWAPDB 1 2
                """);
        node.advance(5000);
        node.runChores();

        assertThat(node.info(Section.STATS, "expired_subkeys")).isEqualTo(expired);
        assertThat(keyspace.database(2).size()).isEqualTo(strategy.equals("lazy") ? 1 : 0);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "RENAME h k",
                "COPY h k REPLACE; DEL h",
                "DEL k; COPY h k; DEL h",
                "DEL k; MOVE h 1; SELECT 1; COPY h k DB 0; DEL h; SELECT 0",
                "RENAME h k; EXPIRE k 99; PERSIST k",
                "RESTORE k 0 PAYLOAD REPLACE; DEL h",
                "RENAME h k; HSET k long LONG; HDEL k long"
            })
    void aPackedHashIsExpiredUntouchedAfterTakingThePlaceOfAnother(String lines) {
        node.configure("expire-strategy timer");
        node.call("HSETEX k PX 5 FIELDS 1 old 0");
        node.call("HSETEX h PX 20 FIELDS 1 late 0");
        node.call("HSETEX h PX 10 FIELDS 1 early 0");
        node.expect("OBJECT ENCODING h -> \"listpackex\"");
        String payload = node.call("DUMP h");
        for (String line : lines.split("; ", -1)) {
            assertThat(node.call(line.replace("LONG", "x".repeat(100)).replace("PAYLOAD", payload)))
                    .doesNotStartWith("-");
        }
        node.effects();

        node.advance(11);
        node.runChores();
        assertThat(node.effects()).containsExactly("HDEL k early");
        node.advance(10);
        node.runChores();
        assertThat(node.effects()).containsExactly("HDEL k late");
        assertThat(node.engine.keyspace().hasFieldDeadlines()).isFalse();
    }

    @Test
    void aLookUpDeletesOneBatchAndAWriteDeletesTheExpiredFieldThatItMeets() {
        fill(1000, "7");
        node.call("HSET h kept 1");
        node.effects();
        node.advance(5000);
        node.expect("HLEN h -> 1");
        assertThat(node.info(Section.STATS, "expired_subkeys")).isEqualTo("128");
        node.expect("""
                HRANDFIELD h -2 -> ["kept", "kept"]
                HGETALL h -> ["kept", "1"]
                HINCRBY h f999 1 -> 1
                """);
        assertThat(node.effects()).endsWith("HDEL h f999", "HINCRBY h f999 1", "EXEC");
        node.expect("HTTL h FIELDS 1 f999 -> [-1]");
    }

    @Test
    void aReplicaServesOrHidesAnExpiredFieldButNeverDeletesIt() {
        node.call("HSETEX h EX 1 FIELDS 1 a 1");
        node.effects();
        keyspace.rules().setReplica(true);
        node.advance(5000);
        node.runChores();
        node.configure("replica-expired-reads hide");
        node.expect("""
                HGETALL h -> []
                HRANDFIELD h -> nil
                HTTL h FIELDS 1 a -> [-2]
                """);
        node.configure("replica-expired-reads serve");
        node.expect("""
                HGETALL h -> ["a", "1"]
                HTTL h FIELDS 1 a -> [0]
                """);
        assertThat(node.effects()).isEmpty();
    }

    @Test
    void whileWritesArePausedAnExpiredFieldIsOnlyHidden() {
        node.call("HSETEX h EX 1 FIELDS 1 a 1");
        node.effects();
        keyspace.rules().setWritesPaused(true);
        node.advance(5000);
        node.runChores();
        node.expect("HGET h a -> nil");
        assertThat(node.effects()).isEmpty();
    }

    @Test
    void historyIsRepeatedAsItWasHoweverLate() {
        node.call("HSETEX h EX 1 FIELDS 1 a 1");
        node.call("HINCRBY h a 1");
        node.call("HPERSIST h FIELDS 1 a");
        try (TestNode late = new TestNode()) {
            late.advance(5000);
            node.replicateTo(late);
            late.expect("HGET h a -> \"2\"");
        }
    }

    @Test
    void aDeadlineTooLateForRedisIsRefusedFromAClientAndBroughtForwardFromHistory() {
        node.call("HSET h a 1");
        node.expect("HPEXPIREAT h 70368744177664 FIELDS 1 a -> -ERR invalid expire time in 'hpexpireat' command");

        assertThat(node.engine
                        .newReplayer()
                        .apply(Request.of("HPEXPIREAT", "h", "99999999999999999", "FIELDS", "1", "a")))
                .isEqualTo(ReplayResult.APPLIED);
        node.expect("HPEXPIRETIME h FIELDS 1 a -> [70368744177663]");
    }

    @Test
    void jitterLengthensOnlyARelativeTtl() {
        node.configure("expire-jitter-percent 100");
        node.call("HSETEX h PX 1000000 FIELDS 1 a 1");
        node.call("HSETEX h PXAT " + IN_A_SECOND + " FIELDS 1 b 1");

        List<Reply> ttls = node.ask("HPTTL", "h", "FIELDS", "2", "a", "b").items();
        assertThat(Long.parseLong(ttls.get(0).text())).isBetween(1_000_001L, 2_000_000L);
        assertThat(ttls.get(1).text()).isEqualTo("1000");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 1000})
    void aSnapshotHoldsTheFieldsOfItsCutThoughTheyExpireMeanwhile(int valueBytes) throws IOException {
        node.configure("expire-strategy timer");
        fill(1000, "v".repeat(valueBytes));
        node.engine.rdb().save(failure -> assertThat(failure).isNull());
        node.engine.snapshots().startNext();
        node.advance(5000);
        node.expect("HLEN h -> 0");
        node.runChores();
        node.advance(1);
        node.runChores();
        node.expect("DBSIZE -> 0");

        keyspace.rules().setReplica(true);
        node.engine
                .rdb()
                .load(
                        node.engine.loader(),
                        header -> {},
                        failure -> assertThat(failure).isNull());
        node.runChores();
        node.expect("HLEN h -> 1000");
    }

    /** Field i expires i milliseconds after the first second. */
    private void fill(int count, String value) {
        for (int i = 0; i < count; i++) {
            node.ask("HSETEX", "h", "PX", Integer.toString(1000 + i), "FIELDS", "1", "f" + i, value);
        }
    }
}
