package dev.ebb.it.sharding;

import static dev.ebb.it.harness.Patience.await;
import static dev.ebb.it.harness.ShardedCluster.slotOf;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.EmbeddedTool;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.ShardedCluster;
import dev.ebb.it.harness.Trio;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.resp.Request;
import dev.ebb.server.host.DataFolder;
import dev.ebb.server.offline.OfflineStore;
import dev.ebb.sharding.backups.OfflineShard;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.Move;
import dev.ebb.sharding.map.ShardMap;
import dev.ebb.sharding.state.MovePhase;
import dev.ebb.sharding.state.ShardRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.json.JSONObject;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The procedures of docs/shard-backups.md. */
class ShardBackupsIT {
    private static final String RDB = "dump.rdb";
    private static final String[] QUICK = {"--consensus-election-timeout", "300"};

    // At first, shard 0 has the slots of the first two, and shard 1 those of the others.
    private static final String STAYS = "b";
    private static final String LEAVES = "c";
    private static final String STAYS_ON_1 = "a";
    private static final String LEAVES_1 = "d";

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void aShardComesBackFromABackupThatIsOlderThanTwoMoves() throws IOException {
        ShardedCluster cluster = filledCluster(1, 1);
        Trio keeper = cluster.shard(0);
        Trio lost = cluster.shard(1);
        Path backup = backUp(lost);
        cluster.move(slotOf(LEAVES_1), 0).move(slotOf(LEAVES), 1);

        loseDisks(lost);
        lost.start();
        assertThat(call(lost, "GET", STAYS_ON_1)).isEqualTo("CLUSTERDOWN Hash slot not served");
        loseDisks(lost);
        keeper.stop(keeper.leader());
        foundFrom(backup, lost);
        assertThat(call(lost, "SET", LEAVES_1, "a second owner")).startsWith("CLUSTERDOWN");
        keeper.start();

        awaitValue(lost, STAYS_ON_1);
        assertThat(call(lost, "GET", LEAVES_1)).startsWith("MOVED");
        assertThat(call(lost, "GET", LEAVES)).isEqualTo("CLUSTERDOWN Hash slot not served");
        assertThat(lost.leader().log()).contains("Slots " + slotOf(LEAVES) + " came to this shard after its backup");
        assertThat(call(lost, "SHARDS", "ADOPT")).isEqualTo("1");
        assertThat(call(lost, "KEYS", "*")).isEqualTo("[" + STAYS_ON_1 + "]");
        assertThat(call(lost, "SET", LEAVES, "anew")).isEqualTo("OK");
        cluster.move(slotOf(LEAVES), 0);
        assertThat(call(keeper, "GET", LEAVES)).isEqualTo("anew");
    }

    @Test
    @Tag("soak")
    void shardZeroLearnsOfLaterMovesFromTheOthers() throws IOException {
        ShardedCluster cluster = filledCluster(3, 1);
        Trio keeper = cluster.shard(0);
        Path backup = backUp(keeper);
        cluster.move(slotOf(LEAVES), 1);

        loseDisks(keeper);
        foundFrom(backup, keeper);

        awaitValue(keeper, STAYS);
        assertThat(call(keeper, "GET", LEAVES)).startsWith("MOVED");
        cluster.move(slotOf(LEAVES), 0);
        awaitValue(keeper, LEAVES);
    }

    @Test
    @Tag("soak")
    void aWholeClusterComesBackFromFilesOfOneEpoch() throws IOException {
        ShardedCluster cluster = filledCluster(1, 1);
        List<Path> files = cluster.shards().stream().map(this::backUp).toList();
        List<JSONObject> shards =
                files.stream().map(file -> inspect(file).getJSONObject("shard")).toList();
        assertThat(shards).extracting(shard -> shard.get("slots")).containsExactly("0-8191", "8192-16383");
        assertThat(shards).extracting(shard -> shard.get("number")).containsExactly(0, 1);
        assertThat(shards).extracting(shard -> shard.get("during_move")).containsOnly(false);
        assertThat(shards.get(0).get("epoch")).isEqualTo(shards.get(1).get("epoch"));
        cluster.move(slotOf(LEAVES), 1);
        assertThat(inspect(backUp(cluster.shard(1))).query("/shard/epoch"))
                .isNotEqualTo(shards.get(0).get("epoch"));

        loseDisks(cluster.shard(0));
        loseDisks(cluster.shard(1));
        foundFrom(files.get(0), cluster.shard(0));
        await("shard 0 to say what it waits for")
                .until(() -> call(cluster.shard(0), "SHARDS", "CANCEL").endsWith("no answer from the shards [1]"));
        cluster.shard(0).stop(cluster.shard(0).leader());
        cluster.shard(0).start();
        foundFrom(files.get(1), cluster.shard(1));

        awaitValue(cluster.shard(0), LEAVES);
        awaitValue(cluster.shard(1), LEAVES_1);
        cluster.move(slotOf(STAYS), 1);
        awaitValue(cluster.shard(1), STAYS);
    }

    @Test
    @Tag("soak")
    void atOtherAddressesABackupIsNoShardAndItsKeysAreImported() throws IOException {
        ShardedCluster original = filledCluster(1, 1);
        Path backup = backUp(original.shard(1));
        Trio copy = new ShardedCluster(processes, List.of(1), QUICK).shard(0);
        foundFrom(backup, copy);
        await("the copy to refuse").until(() -> copy.leader().log().contains("restored only at its own addresses"));
        assertThat(call(copy, "GET", STAYS_ON_1)).startsWith("CLUSTERDOWN");
        assertThat(call(original.shard(0), "GET", STAYS_ON_1))
                .endsWith(original.shard(1).leader().address().toString());

        Server fresh = new ShardedCluster(processes, List.of(1), QUICK)
                .start()
                .shard(0)
                .leader();
        for (Path file : List.of(backup, backUp(original.shard(0)))) {
            Outcome outcome =
                    EmbeddedTool.run("restore", file.toString(), "--keys", "*", "--into", "redis://" + fresh.address());
            assertThat(outcome.status()).as(outcome.toString()).isZero();
        }
        assertThat(fresh.client().keys("*")).containsOnly(STAYS, LEAVES, STAYS_ON_1, LEAVES_1);
    }

    @Test
    void theToolsReplayAMoveIntoAShard() throws IOException {
        ShardedCluster cluster = filledCluster(1, 1);
        Server target = cluster.shard(1).leader();
        Server source = cluster.shard(0).leader();
        String list = "{" + LEAVES + "}list";
        source.client().rpush(list, "x", "y");
        cluster.move(slotOf(LEAVES), 1);
        cluster.shard(1).stop(target);

        assertThat(inspect(target.dir().resolve("consensus")).getLong("keys")).isEqualTo(4);
        assertThat(serve(restore(target, 4)).client().lrange(list, 0, -1)).containsExactly("x", "y");
        assertThat(EmbeddedTool.run(
                                "repair",
                                target.dir().toString(),
                                "--to",
                                processes.newFolder().toString())
                        .err())
                .contains("`ebb restore` copies a member's data");
    }

    @Test
    void keysThatTheShardDidNotOwnStayHidden() throws IOException {
        Path file = fileOfATargetThatIsReady();
        assertThat(inspect(file).getLong("keys")).isOne();
        assertThat(inspect(file).query("/shard/during_move")).isEqualTo(true);
        assertThat(serve(file).client().keys("*")).containsOnly(STAYS_ON_1);

        // At other addresses it never purges, so its folder has all three keys.
        Trio copy = new ShardedCluster(processes, List.of(1), QUICK).shard(0);
        foundFrom(file, copy);
        Server member = copy.stop(copy.leader());
        Path restored = restore(member, 1);

        assertThat(inspect(member.dir().resolve("consensus")).getLong("keys")).isOne();
        assertThat(serve(restored).client().keys("*")).containsOnly(STAYS_ON_1);
        assertThat(Files.readString(restored, ISO_8859_1))
                .contains("has arrived")
                .doesNotContain("has left");
    }

    @Test
    @Tag("soak")
    void aPlainGroupTakesAShardsBackupOnlyThroughASingleServer() throws IOException {
        Path backup = backUp(filledCluster(1, 1).shard(1));
        Trio plain = new Trio(processes, 1, QUICK);
        Server node = plain.nodes().get(0);
        Files.copy(backup, node.dir().resolve(RDB));
        awaitRefusal(plain.launch(node), "first load that in a single server and SAVE it");

        Server single = serve(backup);
        single.client().save();
        loseDisks(plain);
        foundFrom(single.dir().resolve(RDB), plain);

        assertThat(node.client().keys("*")).containsOnly(STAYS_ON_1, LEAVES_1);
    }

    @Test
    @Tag("soak")
    void aMemberThatLacksClusterEnabledSaysSoAtTheLogAndAtASnapshot() {
        ShardedCluster cluster = new ShardedCluster(processes, List.of(3)).start();
        Trio shard = cluster.shard(0);
        Server member = shard.followers().get(0);

        shard.launch(shard.stop(member), "--cluster-enabled", "no");
        awaitRefusal(member, "its group is a shard of a cluster, and this node lacks `cluster-enabled yes`");

        shard.launch(shard.stop(member), "--consensus-compact-size", "1kb");
        shard.awaitWhole();
        long index = shard.leader().info().number("consensus_commit_index");
        await("a snapshot with the record").until(() -> {
            shard.leader().client().set("padding", "x".repeat(2000));
            return member.info().number("consensus_snapshot_index") >= index;
        });
        shard.launch(shard.stop(member), "--cluster-enabled", "no");
        awaitRefusal(member, "it is a shard's, and this node lacks `cluster-enabled yes`");
    }

    @Test
    @Tag("soak")
    void aGroupWithAMemberOfTheOlderReleaseBecomesNoShard() {
        List<String> release = Programs.release("server");
        Trio mixed = Trio.ofProcesses(processes);
        Server older = mixed.nodes().get(2).withProgram(release);
        mixed.launch(older);
        mixed.nodes().subList(0, 2).forEach(node -> mixed.launch(node, "--cluster-enabled", "yes"));
        mixed.awaitWhole();
        Trio keeper = new ShardedCluster(processes, List.of(1)).start().shard(0);

        String reason = "it has yet to find that all its members run this release";
        assertThat(call(mixed, "SHARDS", "CREATE")).endsWith(reason);
        assertThat(call(keeper, "SHARDS", "ADD", mixed.peerOf(mixed.leader()))).endsWith(reason);
        assertThat(call(keeper, "SHARDS", "ADD", mixed.peerOf(older))).contains("has not joined", "older release");
        assertThat(new Caller(older).call("DBSIZE")).isEqualTo("0");
    }

    private ShardedCluster filledCluster(Integer... sizes) {
        ShardedCluster cluster = new ShardedCluster(processes, List.of(sizes), QUICK).start();
        for (String key : List.of(STAYS, LEAVES, STAYS_ON_1, LEAVES_1)) {
            cluster.leaderOf(key).client().set(key, "value of " + key);
        }
        return cluster;
    }

    private Path fileOfATargetThatIsReady() throws IOException {
        List<PeerAddress> nowhere =
                List.of(PeerAddress.parse(Loopback.HOST + ":" + processes.freePort() + ":" + processes.freePort()));
        ShardMap map = ShardMap.founded("cluster", "source", nowhere).adding("target", nowhere);
        ShardRecord record = ShardRecord.first(null, "target", map)
                .withSlots(slotOf(STAYS_ON_1))
                .entering(MovePhase.READY, new Move(map.epoch() + 1, "source", "target", slotOf(LEAVES)));
        Path folder = processes.newFolder();
        try (OfflineStore store = new OfflineStore(DataFolder.at(folder))) {
            OfflineShard shard = new OfflineShard(store);
            Replayer replayer = store.newReplayer();
            replayer.apply(Request.of("SHARDS", "RECORD", Line.of(record).toString()));
            replayer.apply(Request.of("MSET", STAYS_ON_1, "is owned", LEAVES, "has arrived", LEAVES_1, "has left"));
            Map<String, String> header = new HashMap<>();
            shard.state().writeTo(header);
            return folder.resolve(store.save(header));
        }
    }

    private Path backUp(Trio shard) {
        Path file = processes.newFolder().resolve(RDB);
        String port = Integer.toString(shard.leader().port());
        assertThat(processes
                        .run(Programs.redisTool("redis-cli", "-p", port, "--rdb", file.toString()))
                        .status())
                .isZero();
        return file;
    }

    private void loseDisks(Trio shard) throws IOException {
        for (Server node : shard.nodes()) {
            shard.kill(node);
            Files.move(node.dir().resolve("consensus"), processes.newFolder().resolve("consensus"));
        }
    }

    private static void foundFrom(Path backup, Trio shard) throws IOException {
        Files.copy(backup, shard.nodes().get(0).dir().resolve(RDB), StandardCopyOption.REPLACE_EXISTING);
        shard.start();
    }

    private Server serve(Path file) throws IOException {
        Server single = processes.embedded();
        Files.copy(file, single.dir().resolve(RDB));
        return single.start();
    }

    private Path restore(Server member, int keys) {
        Path folder = processes.newFolder();
        assertThat(EmbeddedTool.run("restore", member.dir().toString(), "--to", folder.toString())
                        .out())
                .contains("Restored " + keys + " keys", "docs/shard-backups.md");
        return folder.resolve(RDB);
    }

    private static JSONObject inspect(Path path) {
        Outcome outcome = EmbeddedTool.run("inspect", path.toString(), "--json");
        assertThat(outcome.status()).as(outcome.toString()).isZero();
        return new JSONObject(outcome.out()).getJSONArray("sources").getJSONObject(0);
    }

    private static void awaitValue(Trio shard, String key) {
        await("the shard to serve " + key)
                .untilAsserted(() -> assertThat(call(shard, "GET", key)).isEqualTo("value of " + key));
    }

    private static void awaitRefusal(Server node, String reason) {
        await("the node to say why it serves nothing")
                .ignoreExceptions()
                .untilAsserted(() ->
                        assertThat(new Caller(node).call("GET", STAYS)).contains("LOADING Ebb serves nothing", reason));
    }

    private static String call(Trio shard, String... words) {
        return new Caller(shard.leader()).call(words);
    }
}
