package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.settings.Directives;
import dev.ebb.it.harness.Child;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.server.host.DataFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;

class SharedFolderIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void aSecondServerOnTheSameFilesRefusesAndChangesNothing() throws IOException {
        Server first = processes.ebb("--appendonly", "yes", "--pidfile", "pid").start();
        first.client().set("k", "v");
        Files.writeString(first.dir().resolve("sync-in-dump.rdb"), "on its way");
        Map<Path, String> before = Folders.contents(first.dir());

        Outcome sameRdb = processes.run(beside(first, processes.freePort(), "--pidfile", "pid"));
        Outcome sameAof =
                processes.run(beside(first, processes.freePort(), "--dbfilename", "b.rdb", "--appendonly", "yes"));

        assertThat(List.of(sameRdb.status(), sameAof.status())).containsOnly(1);
        assertThat(sameRdb.out())
                .contains("dump.rdb is in use by another server, process " + first.pid() + ".", "--dir");
        assertThat(sameAof.out()).contains("appendonlydir/appendonly.aof.manifest is in use", "process " + first.pid());
        assertThat(Folders.contents(first.dir())).isEqualTo(before);
        assertThat(first.kill().start().client().get("k")).isEqualTo("v");
    }

    @Test
    void serversWithNamesOfTheirOwnShareAFolderAndCannotTakeEachOthersLater() {
        Server first = processes.ebb("--appendonly", "yes").start();
        first.client().set("k", "first");
        int port = processes.freePort();
        Child second =
                processes.spawn(beside(first, port, "--dbfilename", "b.rdb", "--enable-protected-configs", "yes"));
        Patience.await("the second server").until(() -> second.out().contains("Ready to accept"));

        try (Jedis client = new Jedis(Loopback.HOST, port)) {
            assertThatThrownBy(() -> client.configSet("dbfilename", "dump.rdb")).hasMessageContaining("is in use");
            assertThatThrownBy(() -> client.configSet("appendonly", "yes")).hasMessageContaining("is in use");
            client.bgrewriteaof();
            Patience.await("the rewrite's failure")
                    .until(() -> client.info().contains("aof_last_bgrewrite_status:err"));
            client.set("k", "second");
            client.save();
        }
        assertThat(first.dir().resolve("b.rdb")).exists();
        assertThat(first.kill().start().client().get("k")).isEqualTo("first");
    }

    @Test
    void aRefusalWithinOneProcessLeavesTheLockInForce() throws IOException {
        Server other = processes.ebb();
        try (DataFolder holder = folderOf(other);
                DataFolder refused = folderOf(other)) {
            holder.claim(Path.of("dump.rdb"));
            assertThatThrownBy(() -> refused.claim(Path.of("dump.rdb"))).hasMessageContaining("is in use");
            refused.claim(Path.of("b.rdb"));

            assertThat(other.launch().awaitExit()).isOne();
            assertThat(other.log())
                    .contains("process " + ProcessHandle.current().pid() + ".");
        }
        assertThat(other.dir()).isEmptyDirectory();
    }

    private static DataFolder folderOf(Server server) {
        Directives directives = new Directives();
        DataFolder folder = new DataFolder(directives);
        directives.find("dir").configure(List.of(server.dir().toString()));
        return folder;
    }

    private static List<String> beside(Server server, int port, String... directives) {
        List<String> command = new ArrayList<>(Programs.ebb(
                "server",
                "--bind",
                Loopback.HOST,
                "--port",
                "" + port,
                "--dir",
                server.dir().toString()));
        command.addAll(List.of(directives));
        return command;
    }
}
