package dev.ebb.it;

import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.client.Info;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.params.SetParams;

class AofIT {
    private static final String FOLDER = "appendonlydir";
    private static final String FIRST_INCREMENT = FOLDER + "/appendonly.aof.1.incr.aof";
    private static final String[] ALWAYS = {"--appendonly", "yes", "--appendfsync", "always", "--save", ""};
    private static final long DEADLINE_MS = 4_000_000_000_000L;

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void anExpiredKeyAndAnEvictedKeyAreEachADel() {
        Server server = processes.restartable(ALWAYS).start();
        Jedis client = server.client();

        client.set("code", "1234", SetParams.setParams().px(1));
        await("the expired key's DEL").until(() -> logged(server).contains("$3\r\nDEL\r\n$4\r\ncode\r\n"));

        client.set("cached", "page");
        client.configSet(Map.of("maxmemory-policy", "allkeys-lru", "maxmemory", "1"));
        await("the eviction").until(() -> client.dbSize() == 0);
        assertThat(logged(server)).contains("$3\r\nDEL\r\n$6\r\ncached\r\n");
        assertThat(server.kill().start().client().dbSize()).isZero();
    }

    @Test
    void aKilledServerComesBackFromEachKindOfFile() throws IOException {
        Server server = processes.restartable("--save", "").start();
        write(server, "rdb");
        server.client().save();
        assertHolds(server.kill().start(), "rdb");

        assertHolds(server.kill().start("--appendonly", "yes"), "rdb");
        Files.delete(server.dir().resolve("dump.rdb"));
        write(server, "increment");
        assertHolds(server.kill().start("--appendonly", "yes"), "rdb", "increment");

        assertThat(server.client().bgrewriteaof()).isEqualTo("Background append only file rewriting started");
        write(server, "rewritten");
        awaitRewrite(server);
        await("the old increment's removal")
                .until(() -> Files.notExists(server.dir().resolve(FIRST_INCREMENT)));
        assertHolds(server.kill().start("--appendonly", "yes"), "rdb", "increment", "rewritten");
    }

    @Test
    void clientsAreToldOfALongLoadAndAShutdownDuringItWritesNothing() throws IOException {
        Server server = processes.ebb("--appendonly", "yes");
        String slow = "*4\r\n$8\r\nSETRANGE\r\n$1\r\nk\r\n$7\r\n8000000\r\n$1\r\nx\r\n*2\r\n$3\r\nDEL\r\n$1\r\nk\r\n";
        Files.writeString(server.dir().resolve("appendonly.aof"), slow.repeat(200_000));

        server.launch();
        await("a report of progress").until(() -> server.log().contains("Loading: "));

        assertThatThrownBy(() -> server.client().get("k")).hasMessageStartingWith("LOADING");
        assertThatThrownBy(() -> server.client().set("k", "1")).hasMessageStartingWith("LOADING");
        assertThat(server.info().number("loading_loaded_bytes")).isBetween(1L, 200_000L * slow.length() - 1);
        assertThat(server.terminate()).isZero();
        assertThat(server.dir().toFile().list()).containsExactly("appendonly.aof");
    }

    @Tag("soak")
    @Test
    void killsAmidWritesAndRewritesLoseNothingAcknowledged() {
        Server server = processes.ebb(ALWAYS);
        long acknowledged = 0;
        for (int round = 0; round < 3; round++) {
            Jedis client = server.start("--auto-aof-rewrite-min-size", "1").client();
            assertThat(client.incr("count")).isBetween(acknowledged + 1, acknowledged + 2);
            AtomicLong count = new AtomicLong();
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
                for (int i = 0; i < 1_000_000; i++) {
                    count.set(client.incr("count"));
                }
            });
            Jedis observer = server.connect();
            await("some rewrites").until(() -> Info.parse(observer.info()).number("aof_rewrites") > 5);
            server.kill();
            assertThatThrownBy(writer::join).hasCauseInstanceOf(JedisConnectionException.class);
            acknowledged = count.get();
        }
        assertThat(server.start().client().incr("count")).isBetween(acknowledged + 1, acknowledged + 2);
    }

    @Test
    void aShutdownJustAfterSwitchingOnLeavesAWholeAof() {
        Server server = processes.ebb("--save", "").start();
        write(server, "before");
        server.client().configSet("appendonly", "yes");
        write(server, "after");

        assertThat(server.terminate()).isZero();
        assertHolds(server.start("--appendonly", "yes"), "before", "after");
    }

    @Test
    void aReplicasAofStartsAgainFromItsFullSync() {
        Server primary = processes.redis().start();
        Server replica = processes.restartable(ALWAYS).start();
        write(replica, "replaced");
        write(primary, "synced");
        replica.client().replicaof(primary.address().getHost(), primary.port());
        awaitRewrite(replica.awaitSyncWith(primary));
        write(primary, "streamed");

        assertHolds(replica.awaitSyncWith(primary).kill().start(), "synced", "streamed");
    }

    @Test
    void aTornTailIsCutAndDamageStopsTheStart() throws IOException {
        Server server = processes.ebb(ALWAYS).start();
        Path increment = server.dir().resolve(FIRST_INCREMENT);
        server.client().set("balance", "balance is 100");
        server.kill();
        Files.writeString(increment, "#EBB len", StandardOpenOption.APPEND);

        assertThat(server.start().client().get("balance")).isEqualTo("balance is 100");
        assertThat(Path.of(increment + ".torn-1")).hasContent("#EBB len");

        String damaged = logged(server.kill()).replace("is 100", "is 900");
        Files.writeString(increment, damaged);
        assertThat(server.launch("--save", "1 1").awaitExit()).isOne();
        assertThat(server.log()).contains(FIRST_INCREMENT + " is damaged at byte 0");
        assertThat(logged(server)).isEqualTo(damaged);
        assertThat(server.dir().resolve("dump.rdb")).doesNotExist();
    }

    @Test
    void redisAndEbbTakeTurnsOnTheSameAof() throws IOException {
        Server redis = processes.redis(ALWAYS).start("--aof-use-rdb-preamble", "no", "--aof-timestamp-enabled", "yes");
        Server ebb = processes.restartable(ALWAYS);
        write(redis, "plain base");
        redis.client().bgrewriteaof();
        awaitRewrite(redis);
        write(redis, "redis");

        assertHolds(handOver(redis, ebb), "plain base", "redis");
        write(ebb, "appended");
        assertHolds(handOver(ebb, redis), "plain base", "redis", "appended");
        write(redis, "redis again");
        handOver(redis, ebb).client().bgrewriteaof();
        awaitRewrite(ebb);
        write(ebb, "ebb");

        assertHolds(handOver(ebb, redis), "plain base", "redis", "appended", "redis again", "ebb");
        String manifest =
                redis.dir().resolve(FOLDER).resolve("appendonly.aof.manifest").toString();
        assertThat(processes
                        .run(Programs.redisTool("redis-check-aof", manifest))
                        .status())
                .isZero();
    }

    private static Server handOver(Server from, Server to) throws IOException {
        from.stop();
        Files.move(from.dir().resolve(FOLDER), to.dir().resolve(FOLDER));
        return to.start();
    }

    /** A counter shows a command that is repeated twice, and a second database one that has lost its SELECT. */
    private static void write(Server server, String key) {
        Jedis client = server.connect();
        client.incr(key);
        client.select(3);
        client.set(key, "leased", SetParams.setParams().pxAt(DEADLINE_MS));
    }

    private static void assertHolds(Server server, String... keys) {
        Jedis client = server.connect();
        assertThat(client.keys("*")).containsExactlyInAnyOrder(keys);
        assertThat(client.mget(keys)).containsOnly("1");
        client.select(3);
        assertThat(keys).allSatisfy(key -> assertThat(client.pexpireTime(key)).isEqualTo(DEADLINE_MS));
    }

    private static void awaitRewrite(Server server) {
        await("the rewrite's end").until(() -> {
            Info info = server.info();
            return info.says("aof_rewrite_in_progress", "0") && info.says("aof_rewrite_scheduled", "0");
        });
        assertThat(server.info().text("aof_last_bgrewrite_status")).isEqualTo("ok");
    }

    private static String logged(Server server) {
        try {
            return Files.readString(server.dir().resolve(FIRST_INCREMENT));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
