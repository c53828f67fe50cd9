package dev.ebb.commands.sort;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.seeds.Seeds;
import dev.ebb.commands.TestNode;
import dev.ebb.resp.Reply;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortCommandsTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    @Test
    void elementsAreSortedAsNumbersOrAsText() {
        node.expect("""
                RPUSH k 10 9 -1.5
                SORT k                    -> ["-1.5", "9", "10"]
                SORT k ALPHA DESC         -> ["9", "10", "-1.5"]
                SORT_RO k LIMIT 1 -1      -> ["9", "10"]
                SORT k LIMIT 3 1          -> []
                SORT_RO k STORE j         -> -ERR syntax error
                RPUSH k ""
                SORT k                    -> -ERR One or more scores can't be converted into double
                """);
    }

    @Test
    void patternsNameStringsAndFields() {
        node.expect("""
                SADD k a b c
                MSET w:a 2 w:b -1
                HSET h:a name Ann
                SORT k BY w:* GET # GET h:*->name -> ["b", nil, "c", nil, "a", "Ann"]
                SORT k BY w:* ALPHA               -> ["c", "b", "a"]
                SORT k BY w:* GET w:* STORE k     -> 3
                LRANGE k 0 -1                     -> ["-1", "", "2"]
                SORT no STORE k                   -> 0
                EXISTS k                          -> 0
                SORT w:a                          -> -WRONGTYPE ...
                """);
    }

    @Test
    void aPatternWithNoStarKeepsTheCollectionsOrderButAStoredSetIsSorted() {
        node.expect("""
                ZADD z 1 c 2 a 3 b
                SORT z BY nosort DESC LIMIT 1 5 -> ["a", "c"]
                SADD s c a b
                SORT s BY nosort                -> ["c", "a", "b"]
                SORT s BY nosort STORE out      -> 3
                LRANGE out 0 -1                 -> ["a", "b", "c"]
                """);
    }

    @Test
    void aStoredOrderThatTiesCouldChangeEntersTheStreamAsItsResult() {
        node.expect("SADD k 2 1");
        node.effects();
        node.expect("""
                SORT k STORE out
                SORT k BY w:* ALPHA STORE out
                SORT k
                """);
        assertThat(node.effects())
                .containsExactly("SORT k STORE out", "MULTI", "DEL out", "RPUSH out 1", "RPUSH out 2", "EXEC");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " DESC", " ALPHA", " BY missing* ALPHA DESC"})
    void aShortLimitGivesItsPartOfTheWholeOrder(String options) {
        Seeds.random().ints(200, -50, 50).forEach(number -> node.call("RPUSH many " + number));
        List<Reply> whole = node.ask(("SORT many" + options).split(" ", -1)).items();

        assertThat(node.ask(("SORT many LIMIT 5 10" + options).split(" ", -1)).items())
                .map(Reply::text)
                .isEqualTo(whole.subList(5, 15).stream().map(Reply::text).toList());
    }
}
