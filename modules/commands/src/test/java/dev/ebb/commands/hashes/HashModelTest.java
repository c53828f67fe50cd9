package dev.ebb.commands.hashes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.TestNode;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.store.Table;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class HashModelTest {
    private record Stored(String value, long deadlineMs) {}

    private final Map<String, Stored> model = new TreeMap<>();
    private long nowMs;

    @Property(tries = 6)
    void aHashFollowsAPlainMapOnItsPrimaryItsReplicaAndItsFile(@ForAll long seed) throws IOException {
        SplittableRandom random = new SplittableRandom(seed);
        model.clear();
        nowMs = TestNode.START_MS;
        try (TestNode node = new TestNode();
                TestNode replica = new TestNode()) {
            node.configure("hash-max-listpack-entries 30");
            node.configure("expire-strategy " + (random.nextBoolean() ? "timer" : "lazy"));
            node.call("DBSIZE");
            long emptyBytes = node.engine.keyspace().memory().usedBytes();
            for (int step = 0; step < 3000; step++) {
                change(node, random, "f" + random.nextInt(10 + step / 2), step < 200 ? 4 : 9);
                if (step % 700 == 699) {
                    pass(node, random.nextInt(1000));
                }
            }
            assertThat(contents(node)).isEqualTo(model);

            node.replicateTo(replica);
            replica.advance(nowMs - TestNode.START_MS);
            assertThat(contents(replica)).isEqualTo(model);
            replica.reload();
            assertThat(contents(replica)).isEqualTo(model);

            node.call("DEL h");
            node.runChores();
            assertThat(node.engine.keyspace().memory().usedBytes()).isEqualTo(emptyBytes);
        }
    }

    @Test
    void compactionMovesHashesWithTheirDeadlines() {
        try (TestNode node = new TestNode()) {
            node.configure("expire-strategy timer");
            for (int i = 0; i < 3000; i++) {
                node.ask("HSETEX", "h" + i % 3, "PX", Integer.toString(1_000_000 + i), "FIELDS", "1", "f" + i, "v");
            }
            Keyspace keyspace = node.engine.keyspace();
            Memory memory = keyspace.memory();
            Table table = keyspace.database(0).table();
            assertThat(memory.beginEvacuation(Long.MAX_VALUE)).isTrue();
            table.relocateHeader();
            table.fieldDeadlines().relocate(0);
            List.of("h0", "h1", "h2").forEach(node::relocate);
            memory.endEvacuation();

            node.advance(1_002_999);
            node.runChores();
            node.expect("""
                    DBSIZE -> 1
                    HGETALL h2 -> ["f2999", "v"]
                    """);
        }
    }

    private void change(TestNode node, SplittableRandom random, String field, int kinds) {
        Stored old = model.get(field);
        String value = "1".repeat(random.nextInt(1, 18));
        long deadlineMs = nowMs + random.nextInt(1, 1500);
        switch (random.nextInt(kinds)) {
            case 0, 1 -> {
                node.expect("HSET h %s %s -> %d".formatted(field, value, old == null ? 1 : 0));
                model.put(field, new Stored(value, Database.NO_DEADLINE));
            }
            case 2 -> node.expect("HDEL h %s -> %d".formatted(field, model.remove(field) == null ? 0 : 1));
            case 3 -> {
                String sum = Long.toString(old == null ? 1 : Long.parseLong(old.value()) + 1);
                node.expect("HINCRBY h %s 1 -> %s".formatted(field, sum));
                model.put(field, new Stored(sum, old == null ? Database.NO_DEADLINE : old.deadlineMs()));
            }
            case 4 -> {
                node.expect("HPEXPIREAT h %d FIELDS 1 %s -> [%d]".formatted(deadlineMs, field, old == null ? -2 : 1));
                model.computeIfPresent(field, (name, stored) -> new Stored(stored.value(), deadlineMs));
            }
            case 5 -> {
                node.expect("HPERSIST h FIELDS 1 " + field);
                model.computeIfPresent(field, (name, stored) -> new Stored(stored.value(), Database.NO_DEADLINE));
            }
            default -> {
                node.expect("HSETEX h PXAT %d FIELDS 1 %s %s -> 1".formatted(deadlineMs, field, value));
                model.put(field, new Stored(value, deadlineMs));
            }
        }
        node.expect("HLEN h -> " + model.size());
    }

    private void pass(TestNode node, int millis) {
        nowMs += millis;
        node.advance(millis);
        node.runChores();
        model.values().removeIf(stored -> stored.deadlineMs() != Database.NO_DEADLINE && stored.deadlineMs() < nowMs);
    }

    private static Map<String, Stored> contents(TestNode node) {
        Map<String, Stored> found = new TreeMap<>();
        List<Reply> pairs = node.ask("HGETALL", "h").items();
        for (int i = 0; i < pairs.size(); i += 2) {
            String field = pairs.get(i).text();
            String deadline = node.ask("HPEXPIRETIME", "h", "FIELDS", "1", field)
                    .items()
                    .get(0)
                    .text();
            found.put(field, new Stored(pairs.get(i + 1).text(), Long.parseLong(deadline)));
        }
        return found;
    }
}
