package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Child;
import dev.ebb.it.harness.EmbeddedTool;
import dev.ebb.it.harness.EveryType;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.ShardedCluster;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The procedures of docs/backups.md. */
class ServerBackupIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @ParameterizedTest
    @CsvSource({"embedded, no", "redis, no", "redis, yes"})
    void aServerServesTheBackupOfAnother(String kind, String isDiskless) {
        Server source =
                processes.server(kind).start("--repl-diskless-sync", isDiskless, "--repl-diskless-sync-delay", "0");
        EveryType.fill(source);
        Server copy = processes.embedded();

        Outcome backup = backUp(source, copy.dir());

        assertThat(backup.status()).as(backup.toString()).isZero();
        assertThat(backup.out()).contains(source.info().keys() + " keys", "ebb server --dir " + copy.dir());
        assertThat(copy.dir().toFile().list()).containsExactly("dump.rdb");
        assertThat(backUp(source, copy.dir()).err()).contains("is not empty");
        assertThat(EveryType.contents(copy.start())).isEqualTo(EveryType.contents(source));
    }

    @Test
    void aReplicaGivesABackupWithDataThatOnlyEbbHolds() {
        Server primary = processes.embedded("--repl-diskless-sync-delay", "0").start();
        new Caller(primary).call("SADDEX", "online", "PXAT", "4000000000000", "MEMBERS", "1", "ann");
        Server replica = processes.embedded(Processes.replicaOf(primary)).start("--repl-diskless-sync-delay", "0");
        Server copy = processes.embedded();

        assertThat(backUp(replica.awaitSyncWith(primary), copy.dir()).status()).isZero();

        assertThat(new Caller(copy.start()).call("SPEXPIRETIME", "online", "MEMBERS", "1", "ann"))
                .contains("4000000000000");
    }

    @Test
    void theDocumentedUserSufficesAndARefusalLeavesNothing() {
        Server server = processes.embedded("--repl-diskless-sync-delay", "0").start();
        server.client().aclSetUser("backup", "on", ">secret", "+replconf", "+info", "+cluster|slots", "+cluster|nodes");
        String url = "redis://backup:secret@127.0.0.1:" + server.port();
        Path folder = processes.newFolder().resolve("backup");

        Outcome refused = EmbeddedTool.run("backup", url, "--to", folder.toString());

        assertThat(refused.status()).isOne();
        assertThat(refused.err()).contains("refuses SYNC", "NOPERM").doesNotContain("secret");
        assertThat(folder).doesNotExist();
        server.client().aclSetUser("backup", "+sync");
        assertThat(EmbeddedTool.run("backup", url, "--to", folder.toString()).status())
                .isZero();
    }

    @Test
    void aClusterGivesAFileForEachShardAndItsKeysGoBackIntoIt() {
        ShardedCluster cluster =
                new ShardedCluster(processes, List.of(1, 1), "--consensus-election-timeout", "300").start();
        List<String> keys = List.of(cluster.keyOn(0), cluster.keyOn(1));
        keys.forEach(key -> cluster.leaderOf(key).client().set(key, "kept"));
        Server node = cluster.shard(1).leader();
        Path folder = processes.newFolder();

        assertThat(backUp(node, folder).err()).isEmpty();
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("shard-0.rdb", "shard-1.rdb");

        keys.forEach(key -> cluster.leaderOf(key).client().del(key));
        assertThat(EmbeddedTool.run("restore", folder.toString(), "--keys", "*", "--into", urlOf(node))
                        .out())
                .startsWith("Restored 2 keys");
        assertThat(keys)
                .allMatch(key -> "kept".equals(cluster.leaderOf(key).client().get(key)));

        Server single = processes.embedded();
        assertThat(EmbeddedTool.run(
                                "restore",
                                folder.toString(),
                                "--to",
                                single.dir().toString())
                        .status())
                .isZero();
        assertThat(single.start().client().keys("*")).containsExactlyInAnyOrderElementsOf(keys);
    }

    @Test
    @Tag("soak")
    void aShardWithoutSlotsIsBackedUpToo() {
        ShardedCluster cluster =
                new ShardedCluster(processes, List.of(1, 1), "--consensus-election-timeout", "300").start();
        cluster.move(SlotSet.range(0, 8191), 1);
        Path folder = processes.newFolder();

        Patience.await("a backup after the move")
                .until(() -> backUp(cluster.shard(1).leader(), folder).status() == 0);

        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("shard-0.rdb", "shard-1.rdb");
    }

    @Test
    void aSlotOfRedisClusterThatMovesMeanwhileVoidsTheBackup() {
        Server first = clusterNode();
        Server second = clusterNode();
        first.client().clusterAddSlotsRange(0, 8191);
        second.client().clusterAddSlotsRange(8192, 16_383);
        new Caller(first)
                .call(
                        "CLUSTER",
                        "MEET",
                        "127.0.0.1",
                        Integer.toString(second.port()),
                        second.client().configGet("cluster-port").get("cluster-port"));
        Patience.await("two epochs")
                .until(() -> Stream.of(first, second)
                        .allMatch(node -> node.client()
                                .clusterInfo()
                                .matches("(?s).*cluster_slots_ok:16384.*cluster_current_epoch:[1-9].*")));
        Path folder = processes.newFolder();
        assertThat(backUp(first, folder).err()).isEmpty();
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("shard-0.rdb", "shard-1.rdb");

        second.client().configSet("repl-diskless-sync-delay", "3600");
        Path later = processes.newFolder();
        CompletableFuture<Outcome> backup = CompletableFuture.supplyAsync(() -> backUp(first, later));
        Patience.await("the request").until(() -> second.info().number("connected_slaves") == 1);
        String heir = second.client().clusterMyId();
        Stream.of(second, first).forEach(node -> node.client().clusterSetSlotNode(0, heir));
        second.client().configSet("repl-diskless-sync-delay", "0");

        assertThat(backup.join().err()).contains("slots moved during the backup");
        assertThat(later).isEmptyDirectory();
    }

    @Test
    @Tag("soak")
    void aSignalLeavesNothing() {
        Server server = processes.redis("--repl-diskless-sync-delay", "3600").start();
        Path folder = processes.newFolder().resolve("backup");
        Child backup = processes.spawn(Programs.ebb("backup", urlOf(server), "--to", folder.toString()));
        Patience.await("the request").until(() -> server.info().number("connected_slaves") == 1);
        assertThat(folder).isNotEmptyDirectory();

        backup.signal("TERM");

        assertThat(backup.finish().status()).isNotZero();
        assertThat(folder).doesNotExist();
    }

    private Server clusterNode() {
        return processes
                .redis("--cluster-enabled", "yes", "--cluster-port", Integer.toString(processes.freePort()))
                .start("--repl-diskless-sync-delay", "0");
    }

    private static Outcome backUp(Server server, Path folder) {
        return EmbeddedTool.run("backup", urlOf(server), "--to", folder.toString());
    }

    private static String urlOf(Server server) {
        return "redis://127.0.0.1:" + server.port();
    }
}
