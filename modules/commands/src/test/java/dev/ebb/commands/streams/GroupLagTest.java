package dev.ebb.commands.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.TestNode;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GroupLagTest {
    @RegisterExtension
    private final TestNode node = new TestNode();

    @RegisterExtension
    private final TestNode replica = new TestNode();

    @BeforeEach
    void readAllOfEightEntries() {
        for (int id = 1; id <= 8; id++) {
            node.call("XADD q " + id + " f 1");
        }
        node.call("XGROUP CREATE q g 0");
        node.call("XREADGROUP GROUP g c NOACK STREAMS q >");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    XTRIM q MAXLEN 3; XSETID q 8-0 ENTRIESADDED 3 | 3 | 0
                    XTRIM q MAXLEN 3; XSETID q 8-0 ENTRIESADDED 3; XADD q 9 f 1 | 3 | 1
                    XGROUP SETID q g 6 ENTRIESREAD 6; XTRIM q MAXLEN 3; XSETID q 8-0 ENTRIESADDED 3 | 1 | 2
                    XGROUP SETID q g 2 ENTRIESREAD 8; XREADGROUP GROUP g c STREAMS q > | 8 | 0
                    XGROUP SETID q g 2 ENTRIESREAD 8; XREADGROUP GROUP g c COUNT 1 STREAMS q > | nil | nil
                    XSETID q 8-0 ENTRIESADDED 9223372036854775807; XADD q 9 f 1 | 8 | 9223372036854775799
                    """)
    void aGroupNeverHasReadMoreThanWasAdded(String commands, String entriesRead, String lag) {
        List.of(commands.split("; ")).forEach(node::call);
        node.replicateTo(replica);

        String groups = node.call("XINFO GROUPS q");
        assertThat(groups).endsWith("\"entries-read\", " + entriesRead + ", \"lag\", " + lag + "]]");
        assertThat(replica.call("XINFO GROUPS q")).isEqualTo(groups);
    }

    @Test
    void aReplicaIsToldOfACountThatXsetidHasCorrected() {
        node.call("XTRIM q MAXLEN 3");
        node.effects();

        node.call("XSETID q 8-0 ENTRIESADDED 3");

        assertThat(node.effects())
                .containsExactly("MULTI", "XSETID q 8-0 ENTRIESADDED 3", "XGROUP SETID q g 8-0 ENTRIESREAD 3", "EXEC");
    }
}
