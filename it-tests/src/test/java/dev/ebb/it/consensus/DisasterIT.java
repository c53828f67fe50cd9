package dev.ebb.it.consensus;

import static dev.ebb.it.harness.Patience.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.EmbeddedTool;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.Trio;
import dev.ebb.lab.cluster.Folders;
import dev.ebb.lab.cluster.Loopback;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.json.JSONObject;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** The manual's steps for each disaster, and the crashes that need none. */
class DisasterIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void aFlushIsUndoneFromAMembersLog() throws IOException {
        Trio trio = new Trio(processes).start();
        Jedis db = trio.leader().client();
        db.aclSetUser("shop", "on", ">secret", "+@all");
        write(trio, 20);
        db.set("large", "x".repeat(2_500_000));
        db.flushAll();
        db.set("later", "1");
        trio.awaitWhole();
        Server witness = trio.stop(trio.followers().get(0));

        JSONObject flush = (JSONObject) inspect(witness.dir()).query("/sources/0/latest_flushes/0");
        assertThat(flush.getLong("keys_before")).isEqualTo(21);
        Path restored = restore(witness.dir(), "--until", Long.toString(flush.getLong("time_ms")));
        foundNewGroup(trio, restored);

        assertThat(trio.nodes()).allSatisfy(node -> {
            assertThat(node.client().dbSize()).isEqualTo(21);
            assertThat(node.client().strlen("large")).isEqualTo(2_500_000);
            assertThat(node.client().aclUsers()).contains("shop");
        });
    }

    @Tag("soak")
    @Test
    void oneSurvivorsFolderGivesAllTheData() throws IOException {
        Trio trio = new Trio(processes, "--consensus-compact-size", "4kb").start();
        write(trio, 150);
        trio.awaitWhole();
        Server survivor = trio.followers().get(0);
        trio.nodes().forEach(trio::kill);

        foundNewGroup(trio, restore(survivor.dir()));

        assertThat(trio.leader().client().dbSize()).isEqualTo(150);
    }

    @Tag("soak")
    @Test
    void aSnapshotSeedsANewGroup() throws IOException {
        Trio trio = new Trio(processes, "--consensus-compact-size", "1kb", "--rdbcompression", "lz4").start();
        write(trio, 60);
        Server survivor = trio.leader();
        await("a snapshot").until(() -> !files(survivor, "snapshot\\.[\\d_]+").isEmpty());
        trio.nodes().forEach(trio::kill);
        Path seed = Files.copy(
                files(survivor, "snapshot\\.[\\d_]+").get(0),
                processes.newFolder().resolve("dump.rdb"));
        long keys = inspect(seed).getJSONArray("sources").getJSONObject(0).getLong("keys");

        foundNewGroup(trio, seed);
        trio.leader().client().set("new", "1");

        trio.awaitWhole();
        assertThat(keys).isPositive();
        assertThat(trio.nodes()).extracting(node -> node.client().dbSize()).containsOnly(keys + 1);
    }

    @Tag("soak")
    @Test
    void aDamagedSeedFoundsNothing() throws IOException {
        Trio trio = new Trio(processes);
        Server founder = trio.nodes().get(0).start();
        founder.client().set("k", "the value");
        founder.client().save();
        spoil(founder.stop().dir().resolve("dump.rdb"), "the value");

        trio.nodes().forEach(trio::launch);

        assertThat(founder.awaitExit()).isOne();
        assertThat(founder.log()).contains("no group is founded from", "the checksum is wrong");
        assertThat(founder.dir().resolve("consensus")).isEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"appendonlydir", "appendonly.aof"})
    void anAofIsNotPassedOverForAnEmptyGroup(String name) throws IOException {
        Server founder = processes.embedded();
        String peers = Stream.of(founder.port(), processes.freePort(), processes.freePort())
                .map(port -> Loopback.HOST + ":" + port + ":" + processes.freePort())
                .collect(Collectors.joining(","));
        Files.createFile(founder.dir().resolve(name));

        assertThatThrownBy(() -> founder.start("--consensus-peers", peers))
                .hasMessageContaining(name + " may hold newer data");
    }

    @Tag("soak")
    @Test
    void aTornLastEntryIsDropped() throws IOException {
        Trio trio = new Trio(processes).start();
        write(trio, 20);
        trio.awaitWhole();
        trio.nodes().forEach(trio::kill);
        for (Server node : trio.nodes()) {
            Path segment = files(node, "log_inprogress_.*").get(0);
            String entries = Files.readString(segment, ISO_8859_1).replaceFirst("\0{64,}+$", "");
            String startOfAnEntry = entries.substring(8, 30);
            Files.writeString(segment, entries + startOfAnEntry + "\0".repeat(4096), ISO_8859_1);
        }

        trio.start();

        assertThat(trio.leader().client().dbSize()).isEqualTo(20);
        assertThat(trio.nodes()).allSatisfy(node -> assertThat(node.log()).doesNotContain("aside"));
    }

    @Tag("soak")
    @Test
    void aMemberWithADamagedLogDoesNotVoteAndRejoinsByItself() throws IOException {
        Trio trio = new Trio(processes).start();
        Server leader = trio.leader();
        Server behind = trio.kill(trio.followers().get(0));
        Server damaged = trio.followers().get(0);
        write(trio, 20);
        trio.kill(damaged);
        trio.kill(leader);
        spoilLog(damaged, "key-0");
        int earlierLog = damaged.log().length();

        trio.launch(behind);
        trio.launch(damaged);
        await("it to find no leader").until(() -> damaged.log().indexOf("its members have no leader", earlierLog) >= 0);
        assertThat(damaged.info().number("consensus_members")).isZero();
        trio.launch(leader);

        trio.awaitWhole();
        assertThat(trio.nodes()).extracting(node -> node.client().dbSize()).containsOnly(20L);
        assertThat(damaged.dir().resolve("consensus.damaged-1")).isNotEmptyDirectory();
    }

    @Tag("soak")
    @Test
    void aMemberThatHasLostItsDiskRejoinsByItself() throws IOException {
        Trio trio = new Trio(processes).start();
        write(trio, 20);
        Server wiped = trio.kill(trio.followers().get(0));
        Folders.delete(wiped.dir().resolve("consensus"));

        trio.launch(wiped);

        trio.awaitWhole();
        assertThat(wiped.client().dbSize()).isEqualTo(20);
    }

    @Tag("soak")
    @Test
    void aLeaderWhoseSnapshotIsDamagedSendsNoneOfItAndRejoins() throws IOException {
        Trio trio = new Trio(processes, "--consensus-compact-size", "1kb", "--rdbcompression", "no").start();
        Server leader = trio.leader();
        write(trio, 40);
        await("a snapshot").until(() -> !files(leader, "snapshot\\.[\\d_]+").isEmpty());
        leader.client().configSet("consensus-compact-size", "1gb");
        Server wiped = trio.kill(trio.followers().get(0));
        Folders.delete(wiped.dir().resolve("consensus"));
        await("compaction to end")
                .until(() -> files(leader, "snapshot\\.[\\d_]+|.*staged.*").size() == 1);
        spoil(files(leader, "snapshot\\.[\\d_]+").get(0), "key-0");

        trio.launch(wiped);

        await("the leader to set its log aside").until(() -> leader.log().contains("has set its log aside"));
        trio.awaitWhole();
        assertThat(trio.nodes()).extracting(node -> node.client().dbSize()).containsOnly(40L);
    }

    @Tag("soak")
    @Test
    void whenAllAreDamagedNoGroupIsFoundedUntilAnOperatorRestores() throws IOException {
        Trio trio = new Trio(processes).start();
        write(trio, 20);
        trio.awaitWhole();
        trio.nodes().forEach(trio::kill);
        Server first = trio.nodes().get(0);
        Server best = trio.nodes().get(2);
        for (Server node : trio.nodes()) {
            spoilLog(node, node == best ? "key-19" : "key-5");
            trio.launch(node);
        }
        await("the first peer to refuse").until(() -> first.log().contains("Restore from one with `ebb restore`"));
        assertThatThrownBy(() -> first.client().dbSize()).hasMessageContaining("LOADING");

        assertThat(inspect(first.dir()).query("/sources/0/keys")).isEqualTo(5);
        assertThat(inspect(best.dir()).query("/sources/0/keys")).isEqualTo(19);
        assertThat((int) inspect(best.dir()).query("/sources/0/last_index"))
                .isGreaterThan((int) inspect(first.dir()).query("/sources/0/last_index"));
        foundNewGroup(trio, restore(best.dir().resolve("consensus.damaged-1")));

        assertThat(trio.leader().client().dbSize()).isEqualTo(19);
    }

    @Test
    void aGroupOfOneExitsOnDamageUntilItIsRestored() throws IOException {
        Trio one = new Trio(processes, 1).start();
        write(one, 20);
        Server node = one.stop(one.leader());
        spoilLog(node, "key-19");

        assertThat(one.launch(node).awaitExit()).isOne();
        assertThat(node.log()).contains("names no other node that has the data", "ebb restore");
        foundNewGroup(one, restore(one.kill(node).dir().resolve("consensus.damaged-1")));

        assertThat(node.client().dbSize()).isEqualTo(19);
    }

    /** The manual's "Founding a new group". */
    private void foundNewGroup(Trio trio, Path seed) throws IOException {
        for (Server node : trio.nodes()) {
            if (trio.isRunning(node)) {
                trio.stop(node);
            }
            Path attic = processes.newFolder();
            try (Stream<Path> entries = Files.list(node.dir())) {
                for (Path old : entries.filter(
                                entry -> entry.getFileName().toString().startsWith("consensus"))
                        .toList()) {
                    Files.move(old, attic.resolve(old.getFileName()));
                }
            }
        }
        Files.copy(seed, trio.nodes().get(0).dir().resolve("dump.rdb"), StandardCopyOption.REPLACE_EXISTING);
        trio.start();
    }

    private static void write(Trio trio, int keys) {
        Jedis db = trio.leader().client();
        for (int i = 0; i < keys; i++) {
            db.set("key-" + i, "value");
        }
    }

    private static JSONObject inspect(Path path) {
        return new JSONObject(
                EmbeddedTool.run("inspect", path.toString(), "--json").out());
    }

    private Path restore(Path from, String... options) {
        Path target = processes.newFolder();
        Outcome outcome = EmbeddedTool.run(
                Stream.concat(Stream.of("restore", from.toString(), "--to", target.toString()), Stream.of(options))
                        .toArray(String[]::new));
        assertThat(outcome.status()).as(outcome.toString()).isZero();
        return target.resolve("dump.rdb");
    }

    private static void spoilLog(Server node, String text) throws IOException {
        for (Path segment : files(node, "log_.*")) {
            spoil(segment, text);
        }
    }

    private static void spoil(Path file, String text) throws IOException {
        String bytes = Files.readString(file, ISO_8859_1);
        Files.writeString(file, bytes.replace(text, text.toUpperCase(Locale.ROOT)), ISO_8859_1);
    }

    private static List<Path> files(Server node, String name) throws IOException {
        try (Stream<Path> all = Files.walk(node.dir().resolve("consensus"))) {
            return all.filter(file -> file.getFileName().toString().matches(name))
                    .toList();
        } catch (UncheckedIOException e) {
            // One went during the walk.
            return files(node, name);
        }
    }
}
