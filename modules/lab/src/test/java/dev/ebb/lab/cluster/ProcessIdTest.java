package dev.ebb.lab.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class ProcessIdTest {
    @Test
    void findsAProcessUntilItEnds() throws IOException {
        Process cat = new ProcessBuilder("cat").start();
        ProcessId id = ProcessId.of(cat);
        assertThat(id.find()).contains(cat.toHandle());

        cat.getOutputStream().close();
        cat.onExit().join();

        assertThat(id.find()).isEmpty();
    }

    @Test
    void aLaterProcessWithTheSamePidIsAStranger() {
        ProcessHandle self = ProcessHandle.current();
        Instant earlier = self.info().startInstant().orElseThrow().minusSeconds(2);

        assertThat(new ProcessId(self.pid(), earlier).find()).isEmpty();
    }

    @Test
    void aZombieHasEnded() throws IOException {
        // The shell turns into a cat, which never reaps the child that it inherits.
        Process parent = new ProcessBuilder("sh", "-c", "sleep 60 & echo $!; exec cat").start();
        try {
            ProcessHandle child = ProcessHandle.of(
                            Long.parseLong(parent.inputReader().readLine()))
                    .orElseThrow();
            var id = new ProcessId(child.pid(), child.info().startInstant().orElseThrow());
            await().until(() -> id.find().isPresent());

            child.destroyForcibly();

            await().until(() -> id.find().isEmpty());
        } finally {
            parent.destroyForcibly();
        }
    }
}
