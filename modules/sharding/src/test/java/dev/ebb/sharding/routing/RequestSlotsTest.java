package dev.ebb.sharding.routing;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.seeds.Seeds;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.generator.Grammar;
import dev.ebb.commands.generator.RequestGenerator;
import dev.ebb.commands.generator.Vocabulary;
import dev.ebb.resp.Request;
import dev.ebb.sharding.simulation.SimulatedCluster;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Both tests go through requests that are drawn from the syntax of every command that a shard has. */
class RequestSlotsTest {
    private static final int REQUESTS_PER_COMMAND = 20;

    /** Redis declares no keys for these either. */
    private static final List<String> ANSWERED_BY_ANY_NODE = List.of("cluster|keyslot", "debug|digest-value");

    /** A key that is not declared is not routed, so its command could run on a shard that does not own it. */
    @Test
    void everyKeyInACommandsSyntaxIsDeclared() {
        forEachRequest((command, request) -> {
            // The syntax of MIGRATE lets a key come together with KEYS, which the command refuses.
            boolean isRefused =
                    command.name().equals("migrate") && request.from(0).contains(Slice.of("KEYS"));
            if (!isRefused && !ANSWERED_BY_ANY_NODE.contains(command.name())) {
                Stream<Slice> named =
                        request.from(0).stream().filter(word -> word.toString().matches("[a-z-]+:\\d"));
                assertThat(command.keysIn(request)).as("%s", request.from(0)).containsAll(named.toList());
            }
        });
    }

    @Test
    void findingTheSlotAllocatesNothing() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        forEachRequest((command, request) -> {
            long least = Long.MAX_VALUE;
            // The first run may load classes.
            for (int run = 0; run < 3; run++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                RequestSlots.of(command, request);
                least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
            }
            assertThat(least).as("%s", request.from(0)).isZero();
        });
    }

    private static void forEachRequest(BiConsumer<Command, Request> check) {
        Random random = new Random(Seeds.ofRun());
        RequestGenerator generator = new RequestGenerator(random, new Vocabulary(random));
        try (SimulatedCluster cluster = new SimulatedCluster(1, 1).start()) {
            CommandTable table =
                    SimulatedCluster.context(cluster.leader(0)).engine().table();
            table.allWithSubcommands().forEach(command -> {
                for (int i = 0; i < REQUESTS_PER_COMMAND; i++) {
                    List<String> words = generator.wellFormed(Grammar.of(command));
                    check.accept(command, Request.of(words.toArray(String[]::new)));
                }
            });
        }
    }
}
