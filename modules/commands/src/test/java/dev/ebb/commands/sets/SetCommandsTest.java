package dev.ebb.commands.sets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.seeds.Seeds;
import dev.ebb.commands.TestNode;
import dev.ebb.keyspace.ChangeListener;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SetCommandsTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    @ParameterizedTest
    @ValueSource(ints = {3, 1000})
    void aResultOfAnySizeDropsTheOldDeadlineAndIsNewOnlyIfItReplacesNoKey(int size) {
        IntStream.range(0, size).forEach(i -> node.call("SADD source m" + i));
        List<String> events = new ArrayList<>();
        node.engine.keyspace().listen(new ChangeListener() {
            @Override
            public void changed(Database database, Slice key, KeyEvent event) {
                events.add(event.name());
            }
        });

        node.expect("SUNIONSTORE result source -> " + size);
        node.call("PEXPIRE result 100");
        node.expect("SUNIONSTORE result result source -> " + size);

        node.expect("PTTL result -> -1");
        assertThat(events).containsExactly("new", "sunionstore", "expire", "sunionstore");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "name"})
    void combinedSetsAgreeWithPlainOnesAndAreStoredAsIfAddedOneByOne(String prefix) {
        node.configure("set-max-intset-entries 20");
        node.configure("set-max-listpack-entries 10");
        RandomGenerator random = Seeds.random();
        for (int round = 0; round < 100; round++) {
            node.call("FLUSHALL");
            List<Set<String>> sets = new ArrayList<>();
            for (String key : List.of("a", "b", "c")) {
                Set<String> members = new HashSet<>();
                random.longs(random.nextInt(50), -15, 15)
                        .forEach(n -> members.add(prefix + n * n * n * n * n * n * n * n * n));
                members.forEach(member -> node.ask("SADD", key, member));
                sets.add(members);
            }
            assertCombines("SUNION", sets, Set::addAll);
            assertCombines("SINTER", sets, Set::retainAll);
            assertCombines("SDIFF", sets, Set::removeAll);
            node.expect("SUNIONSTORE b a b c -> "
                    + node.ask("SUNION", "a", "b", "c").items().size());
        }
    }

    private void assertCombines(String command, List<Set<String>> sets, BiConsumer<Set<String>, Set<String>> step) {
        Set<String> expected = new HashSet<>(sets.get(0));
        sets.subList(1, sets.size()).forEach(other -> step.accept(expected, other));
        node.call("DEL added");
        expected.forEach(member -> node.ask("SADD", "added", member));

        node.expect(command + "STORE stored a b c -> " + expected.size());
        for (Reply reply : List.of(node.ask(command, "a", "b", "c"), node.ask("SMEMBERS", "stored"))) {
            assertThat(reply.items()).map(Reply::text).containsExactlyInAnyOrderElementsOf(expected);
        }
        expected.forEach(member -> node.expect("SISMEMBER stored " + member + " -> 1"));
        node.expect("OBJECT ENCODING stored -> " + node.call("OBJECT ENCODING added"));
    }

    @Test
    void membersAreAddedFoundMovedAndRemoved() {
        node.expect("""
                SADD k 3 1 2 1        -> 3
                SMEMBERS k            -> ["1", "2", "3"]
                SMISMEMBER k 1 01     -> [1, 0]
                SSCAN k 0 MATCH [23]  -> ["0", ["2", "3"]]
                SET text v
                SMOVE k text 1        -> -WRONGTYPE ...
                SMOVE k j 9           -> 0
                EXISTS j              -> 0
                SMOVE k k 1           -> 1
                SMOVE k j 1           -> 1
                SISMEMBER j 1         -> 1
                SRANDMEMBER j -2      -> ["1", "1"]
                SRANDMEMBER j 2       -> ["1"]
                SREM k 1 2 3          -> 2
                EXISTS k              -> 0
                SPOP k                -> nil
                SPOP k 1              -> []
                """);
    }

    @Test
    void setsAreCombinedWithAMissingKeyAsAnEmptyOne() {
        node.expect("""
                SADD a 4 2 3
                SADD b 3 1 4
                SET text v EX 100
                SUNION a no b             -> ["1", "2", "3", "4"]
                SINTER a b a              -> ["3", "4"]
                SINTER a no               -> []
                SINTER no text            -> -WRONGTYPE ...
                SDIFF a no b              -> ["2"]
                SDIFF a a                 -> []
                SINTERCARD 2 a b          -> 2
                SINTERCARD 2 a b LIMIT 1  -> 1
                SINTERCARD 2 a a LIMIT 1  -> 1
                SINTERCARD 2 none none    -> 0
                SINTERCARD 3 a a none     -> 0
                SUNIONSTORE text a b      -> 4
                TTL text                  -> -1
                SINTERSTORE a a b         -> 2
                SDIFFSTORE a a b          -> 0
                EXISTS a                  -> 0
                """);
    }

    @Test
    void spopEntersTheStreamAsWhatItRemoved() {
        node.expect("SADD k a b c");
        node.effects();
        String member = node.ask("SPOP", "k").text();
        node.expect("""
                SPOP k 0 -> []
                SPOP k 5
                """);
        assertThat(node.effects()).containsExactly("SREM k " + member, "DEL k");
    }

    @Test
    void aBigSetSurvivesAReloadAndItsPopsReachAReplica() throws IOException {
        IntStream.range(0, 4000).forEach(i -> node.ask("SADD", "k", i + "x".repeat(120)));
        assertThat(node.ask("SPOP", "k", "1500").items()).hasSize(1500).doesNotHaveDuplicates();
        String members = node.call("SORT k ALPHA");
        try (TestNode replica = new TestNode()) {
            node.replicateTo(replica);
            assertThat(replica.call("SORT k ALPHA")).isEqualTo(members);
        }
        node.reload();
        node.expect("SCARD k -> 2500");
        assertThat(node.call("SORT k ALPHA")).isEqualTo(members);
    }
}
