package dev.ebb.commands.watching;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.stats.Section;
import dev.ebb.commands.Command;
import dev.ebb.commands.TestClient;
import dev.ebb.commands.TestNode;
import dev.ebb.commands.declaration.Group;
import dev.ebb.resp.Reply;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WatchingTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    @BeforeEach
    void addSlowCommands() {
        node.engine
                .table()
                .add(
                        Group.SERVER,
                        List.of(Command.of("TAKE milliseconds [word ...]").handler(call -> {
                            node.advance(call.integer(1));
                            call.reply().ok();
                        })));
    }

    @Test
    void aMonitorGetsOneLineForEachCommandAndNoPassword() {
        TestClient monitor = node.connect();
        monitor.expect("MONITOR -> OK");

        node.call("SET k \"a\\r\\n\"");
        node.call("SLOWLOG LEN");
        node.call("HELLO 2 AUTH ann secret");

        assertThat(monitor.replies())
                .extracting(Reply::text)
                .containsExactly(
                        "1800000000.000000 [0 ?:0] \"SET\" \"k\" \"a\\r\\n\"",
                        "1800000000.000000 [0 ?:0] \"HELLO\" \"2\" \"AUTH\" \"(redacted)\" \"(redacted)\"");
    }

    @Test
    void theSlowLogKeepsTheLatestSlowCommandsInShort() {
        node.configure("slowlog-max-len 2");
        Stream.of("TAKE 10", "TAKE 11", "TAKE 9", "TAKE 12 " + "x".repeat(130) + " y".repeat(40))
                .forEach(node::call);

        List<Reply> log = node.ask("SLOWLOG", "GET").items();

        assertThat(log).extracting(entry -> entry.items().get(2).number()).containsExactly(12_000L, 11_000L);
        assertThat(log.get(0).items().get(3).items())
                .extracting(Reply::text)
                .hasSize(32)
                .contains("x".repeat(128) + "... (2 more bytes)")
                .endsWith("... (12 more arguments)");
    }

    @Test
    void spikesAreTheWorstOfEachSecond() {
        node.configure("latency-monitor-threshold 100");
        Stream.of("TAKE 300", "TAKE 200", "TAKE 99", "TAKE 450").forEach(node::call);

        node.expect("""
                LATENCY HISTORY command -> [[1800000000, 300], [1800000001, 450]]
                LATENCY LATEST          -> [["command", 1800000001, 450, 450]]
                LATENCY GRAPH command   -> "command - high 450 ms, low 300 ms...
                LATENCY HISTOGRAM take  -> ["take", ["calls", 4, "histogram_usec", [134217, 1, 268435, 2, 536870, 4]]]
                LATENCY RESET           -> 1
                """);
        assertThat(node.info(Section.LATENCYSTATS, "latency_percentiles_usec_take"))
                .matches("p50=20\\d{4}\\.\\d{3},p99=45.*");
    }
}
