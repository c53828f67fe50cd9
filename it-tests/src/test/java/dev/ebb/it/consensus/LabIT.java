package dev.ebb.it.consensus;

import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.LocalCluster;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.lab.drill.DrillResult;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.drill.Trial;
import dev.ebb.lab.drills.failures.WriteLossDrill;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.History;
import dev.ebb.lab.history.Violation;
import dev.ebb.lab.rig.ServerProgram;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LabIT {
    @RegisterExtension
    @Order(1)
    final Processes processes = new Processes();

    @RegisterExtension
    @Order(2)
    final LocalCluster cluster = new LocalCluster(processes);

    @Tag("soak")
    @Test
    void aLocalGroupFailsOverByItselfAndKeepsItsDataWhileDown() throws IOException {
        assertThat(cluster.run("up", "--consensus")).contains("node-1  primary");
        cluster.call(1, "SET", "cart", "full");

        cluster.run("partition", "1");
        await("another leader")
                .ignoreExceptions()
                .until(() -> cluster.info(2).says("role", "master")
                        || cluster.info(3).says("role", "master"));
        cluster.run("heal");
        await("the group to be whole").until(() -> cluster.attempt("status").status() == 0);
        assertThat(cluster.run("promote", "1")).isEqualTo("node-1 is the primary\n");
        cluster.call(1, "APPEND", "cart", "er");
        cluster.down();

        cluster.run("up", "--consensus");
        cluster.awaitValue(3, "cart", "fuller");
    }

    @Tag("soak")
    @Test
    void aRecordedHistoryIsLinearizableUntilAStaleReadIsPlantedInIt() throws IOException {
        ServerProgram ebb = new ServerProgram(Programs.ebb("server"), true);
        DrillSettings settings =
                new DrillSettings(ebb, ebb, Duration.ofMillis(50), Optional.empty(), 2, 1, 20, 1, Optional.empty());
        Trial trial = DrillResult.run(new WriteLossDrill(), settings, "consensus"::equals, line -> {})
                .trials()
                .get(0);
        assertThat(trial.verdict()).isEqualTo("safe");

        List<Event> reads = trial.history().of(Event.Kind.READ).stream()
                .filter(read -> read.isOk() && read.value() != Event.NONE)
                .toList();
        Event last = reads.get(reads.size() - 1);
        Event stale = new Event(
                last.actor(),
                last.kind(),
                last.subject(),
                reads.get(0).value(),
                last.startUs(),
                last.endUs(),
                last.outcome());
        History planted = new History(trial.history().events().stream()
                .map(event -> event == last ? stale : event)
                .toList());

        assertThat(trial.variant().check().judge(planted).violations())
                .extracting(Violation::event)
                .contains(stale);
    }
}
