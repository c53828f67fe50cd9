package dev.ebb.commands.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.TestClient;
import dev.ebb.commands.TestNode;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SaveCommandsTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    private final TestClient saver = node.connect();

    @Test
    void saveRepliesOnceTheFileIsOnDiskAndHoldsNoOneElseUp() throws IOException {
        node.expect("SET before 1");
        saver.expect("SAVE -> (waiting)");
        node.expect("""
                SET after 1 -> OK
                BGSAVE      -> -ERR Background save already in progress
                """);

        node.runChores();

        assertThat(saver.read()).isEqualTo("OK");
        node.disk.cutPower();
        loadTheFile();
        node.expect("KEYS * -> [\"before\"]");
    }

    @Test
    void aFailedSaveStopsWritesUntilOneSucceeds() {
        node.configure("save 3600 1");
        node.disk.failSyncs(true);
        saver.expect("SAVE -> (waiting)");
        node.runChores();

        assertThat(saver.read()).startsWith("-ERR cannot save");
        node.expect("""
                SET k v -> -MISCONF ...
                GET k   -> nil
                """);
        node.disk.failSyncs(false);
        node.expect("BGSAVE -> Background saving started");
        node.runChores();
        node.expect("SET k v -> OK");
    }

    @Test
    void flushallIsSavedBeforeItReplies() throws IOException {
        node.configure("save 3600 1");
        node.expect("SET k v");
        node.reload();

        saver.expect("FLUSHALL -> (waiting)");
        node.runChores();

        assertThat(saver.read()).isEqualTo("OK");
        loadTheFile();
        node.expect("DBSIZE -> 0");
    }

    @Test
    void aClientThatArrivesDuringALoadCausesNoEviction() throws IOException {
        node.expect("SET k v");
        node.reload();
        node.configure("maxmemory 1");
        node.configure("maxmemory-policy allkeys-random");

        node.engine.rdb().load(node.engine.loader(), header -> {}, failure -> {});
        node.expect("SELECT 0 -> OK");

        assertThat(node.engine.keyspace().size()).isOne();
    }

    private void loadTheFile() throws IOException {
        node.engine.keyspace().flushAll();
        node.engine
                .rdb()
                .load(
                        node.engine.loader(),
                        header -> {},
                        failure -> assertThat(failure).isNull());
        node.expect("DBSIZE -> -LOADING ...");
        node.runChores();
    }
}
