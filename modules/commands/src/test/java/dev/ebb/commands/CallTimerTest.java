package dev.ebb.commands;

import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.stats.Section;
import dev.ebb.commands.declaration.Group;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.resp.Request;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Pipelines in which one command takes the milliseconds that its last word says. */
class CallTimerTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    @BeforeEach
    void addCommands() {
        Consumer<Call> taking = call -> {
            call.database().find(call.word(1));
            node.advance(call.integer(2));
            call.reply().ok();
        };
        node.engine
                .table()
                .add(
                        Group.SERVER,
                        List.of(
                                Command.of("BRIEF key milliseconds [word]")
                                        .flags(READONLY, FAST)
                                        .keys(Keys.at(1, RO))
                                        .handler(taking),
                                Command.of("LONG key milliseconds").handler(taking)));
    }

    @Test
    void aSlowCommandAmongBriefOnesIsLoggedAloneWithItsOwnTime() {
        pipeline("GET a", "GET b", "LONG k 10", "GET c", "LONG k 9", "GET d");

        assertThat(slowLog()).containsExactly("LONG k 10: 10000");
        assertThat(node.info(Section.COMMANDSTATS, "cmdstat_get")).startsWith("calls=4,usec=0,");
        assertThat(node.info(Section.COMMANDSTATS, "cmdstat_long")).startsWith("calls=2,usec=19000,");
    }

    @Test
    void aBriefCommandIsTimedByItselfIfItsValueIsLarge() {
        node.call("SETRANGE large 100000 x");

        pipeline("GET a", "BRIEF large 20", "GET b", "GET c");

        assertThat(slowLog()).containsExactly("BRIEF large 20: 20000");
    }

    @Test
    void aBriefCommandIsTimedByItselfIfItsRequestIsLarge() {
        pipeline("GET a", "BRIEF k 20 " + "x".repeat(3000), "GET b");

        assertThat(slowLog()).singleElement().asString().startsWith("BRIEF k 20 x");
    }

    @Test
    void aBriefCommandIsTimedByItselfWhileChangesHaveListeners() {
        node.connect().call("WATCH k");

        pipeline("GET a", "BRIEF k 20", "GET b");

        assertThat(slowLog()).containsExactly("BRIEF k 20: 20000");
    }

    @Test
    void aStallDuringARunIsChargedToTheCommandThatEndsIt() {
        pipeline("GET a", "BRIEF k 20", "GET b");

        assertThat(slowLog()).containsExactly("GET b: 20000");
    }

    @Test
    void aFineThresholdHoldsFromTheNextCommandOn() {
        node.configure("slowlog-log-slower-than 0");

        pipeline("GET a", "BRIEF k 1", "GET b");

        assertThat(slowLog()).containsExactly("GET b: 0", "BRIEF k 1: 1000", "GET a: 0");
    }

    @Test
    void everyCallIsInTheHistogramEvenIfItsRunWasLeftOpen() {
        pipeline(("GET a,".repeat(100) + "GET").split(","));

        assertThat(node.call("LATENCY HISTOGRAM get")).contains("\"calls\", 100,");
    }

    private void pipeline(String... lines) {
        Session session = node.connect().session();
        node.engine.dispatcher().beginBatch();
        for (int i = 0; i < lines.length; i++) {
            Request request = Request.of(lines[i].split(" "));
            node.engine.executor().expectMore(i + 1 < lines.length);
            node.engine.dispatcher().dispatch(session, node.engine.table().find(request), request);
        }
    }

    private List<String> slowLog() {
        return node.ask("SLOWLOG", "GET").items().stream()
                .map(entry -> String.join(
                                " ",
                                entry.items().get(3).items().stream()
                                        .map(word -> word.text())
                                        .toList()) + ": " + entry.items().get(2).number())
                .toList();
    }
}
