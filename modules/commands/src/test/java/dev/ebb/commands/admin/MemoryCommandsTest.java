package dev.ebb.commands.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.TestNode;
import dev.ebb.keyspace.memory.Memory;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MemoryCommandsTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    private final Memory memory = node.engine.keyspace().memory();

    @Test
    void usageIsWhatAKeyAddsToTheTotal() {
        node.call("SET first 1");
        long before = memory.usedBytes();
        node.ask("SET", "k", "v".repeat(1000));

        node.expect("MEMORY USAGE k SAMPLES 0 -> " + (memory.usedBytes() - before));
        node.expect("MEMORY USAGE missing -> nil");
        assertThat(node.call("MEMORY STATS"))
                .contains("\"total.allocated\", " + memory.usedBytes(), "\"keys.count\", 2");
    }

    @Test
    void purgeGivesBackSlackThatIsTooLittleToBeCompactedUnasked() {
        IntStream.range(0, 8000).forEach(i -> node.ask("SET", "k" + i, "v".repeat(1000)));
        IntStream.range(0, 8000).filter(i -> i % 10 > 0).forEach(i -> node.ask("DEL", "k" + i));
        node.runChores();
        long before = memory.reservedBytes();

        node.expect("MEMORY PURGE -> OK");
        node.runChores();

        assertThat(memory.reservedBytes()).isLessThan(before);
        node.expect("STRLEN k7990 -> 1000");
    }

    @Test
    void theDoctorNoticesMemoryThatIsNearlyFull() {
        node.call("SET k v");
        assertThat(node.call("MEMORY DOCTOR")).contains("Nothing is unusual");
        node.configure("maxmemory " + memory.usedBytes());
        assertThat(node.call("MEMORY DOCTOR")).contains("over 90% of maxmemory");
    }
}
