package dev.ebb.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.keyspace.Extensions;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.resp.Request;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Which commands count as a use of an extension. One that is missed reaches a copy that cannot apply it. One too many
 * marks the backlog, and so keeps out an older replica that could have resumed.
 */
class ExtensionUseTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    private final Extensions extensions = node.engine.keyspace().extensions();

    @ParameterizedTest
    @CsvSource({
        "SADDEX text EX 10 MEMBERS 1 a, WRONGTYPE",
        "ZADDEX text EX 10 MEMBERS 1 1 a, WRONGTYPE",
        "SEXPIRE text 10 MEMBERS 1 a, WRONGTYPE",
        "XADD full IDMP shop 1 * item tea, exhausted",
        "XNACK full nobody FAIL IDS 1 1-1, NOGROUP"
    })
    void aClientsCommandThatFailsDoesNotCount(String line, String error) {
        node.call("SET text v");
        node.call("XADD full 18446744073709551615-18446744073709551615 item tea");

        assertThat(node.call(line)).contains(error);
        assertThat(extensions.takeRecent()).isEmpty();
    }

    /** The clients of a writable replica can make its data differ in any of these ways. */
    @ParameterizedTest
    @CsvSource({
        "SPERSIST missing MEMBERS 1 a, MEMBER_DEADLINES",
        "ZPEXPIREAT missing 1 MEMBERS 1 a, MEMBER_DEADLINES",
        "SADDEX text PXAT 1 MEMBERS 1 a, MEMBER_DEADLINES",
        "ZADDEX text PXAT 1 MEMBERS 1 1 a, MEMBER_DEADLINES",
        "XNACK jobs workers FAIL IDS 1 1-1, RELEASED_ENTRIES",
        "XNACK missing workers FAIL IDS 1 1-1, RELEASED_ENTRIES",
        "XCFGSET missing IDMP-DURATION 5, IDEMPOTENT_STREAMS",
        "XIDMPRECORD jobs shop 1 1-1, IDEMPOTENT_STREAMS",
        "XADD text IDMP shop 1 1-1 item tea, IDEMPOTENT_STREAMS",
        "XADD missing NOMKSTREAM IDMP shop 1 1-1 item tea, IDEMPOTENT_STREAMS",
        "XDELEX text IDS 1 1-1, NEWER_COMMANDS",
        "XACKDEL text workers IDS 1 1-1, NEWER_COMMANDS",
        "XADD text KEEPREF 1-1 item tea, NEWER_COMMANDS",
        "XTRIM text MAXLEN 0 DELREF, NEWER_COMMANDS",
        "BITOP ONE result jobs, NEWER_COMMANDS",
        "ZUNIONSTORE result 1 text AGGREGATE COUNT, NEWER_COMMANDS",
        "SET jobs v IFDNE 9555e8555c62dcfd, NEWER_COMMANDS"
    })
    void aReplayedCommandCountsThoughItFailsOrChangesNothing(String line, Extension needed) {
        node.call("SET text v");
        node.call("XGROUP CREATE jobs workers 0 MKSTREAM");

        node.engine.newReplayer().apply(Request.of(line.split(" ")));

        assertThat(extensions.takeRecent()).containsExactly(needed);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "XADD jobs MAXLEN 5 1-1 acked delref",
                "BITOP OR diff one",
                "ZUNIONSTORE count 2 aggregate count AGGREGATE MAX",
                "SET ifdeq ifdne NX"
            })
    void anOlderCommandDoesNotCountWhateverItsKeysAndValuesAreCalled(String line) {
        assertThat(node.engine.newReplayer().apply(Request.of(line.split(" ")))).isEqualTo(ReplayResult.APPLIED);

        assertThat(extensions.takeRecent()).isEmpty();
    }

    @Test
    void aClientsNewerCommandDoesNotCountSinceItIsStatedAsOlderOnes() {
        node.expect("XADD jobs KEEPREF 1-1 task mail\nXDELEX jobs IDS 1 1-1 -> [1]");

        assertThat(extensions.takeRecent()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"1-1, XTRIM jobs MAXLEN = 1", "2-1, XTRIM jobs ACKED MAXLEN = 1"})
    void aReplayedTrimKeepsItsNewerOptionOnlyIfItLeavesAGap(String acknowledged, String effect) {
        node.expect("""
                XADD jobs 1-1 task mail
                XADD jobs 2-1 task print
                XGROUP CREATE jobs workers 0
                XREADGROUP GROUP workers ann STREAMS jobs >
                XACK jobs workers %s -> 1
                """.formatted(acknowledged));
        node.effects();

        node.engine.newReplayer().apply(Request.of("XTRIM", "jobs", "MAXLEN", "0", "ACKED"));

        assertThat(node.effects()).containsExactly(effect);
    }
}
