package dev.ebb.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.client.Info;
import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.EveryType;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Moving a whole data set between Redis and Ebb. */
class MigrationIT {
    private static final int MAX_ROUNDS = 100_000;

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void dataMovesToEbbAndBackWhileAClientWrites() throws Exception {
        Server redis = processes.server("redis").start();
        Server ebb = processes.server("embedded").start();
        Server newRedis = processes.server("redis").start();
        EveryType.fill(redis);

        moveUnderWrites(redis, ebb);
        moveUnderWrites(ebb, newRedis);

        assertThat(EveryType.write(new Caller(newRedis), 0)).isTrue();
        Map<String, Object> expected = EveryType.contents(newRedis);
        assertThat(EveryType.contents(ebb.awaitSyncWith(newRedis))).isEqualTo(expected);
        assertThat(EveryType.contents(redis.awaitSyncWith(newRedis))).isEqualTo(expected);
        assertThat(ebb.info().number("unexpected_error_replies")).isZero();
    }

    @Test
    void dataMovesWithoutFailoverOnceTheWritersHaveStopped() throws IOException {
        Server redis = processes.server("redis").start();
        Server ebb = processes.server("embedded").start();
        Caller to = new Caller(ebb);
        EveryType.fill(redis);
        assertThat(to.call("REPLICAOF", "127.0.0.1", Integer.toString(redis.port())))
                .isEqualTo("OK");
        assertThat(EveryType.write(new Caller(redis), 0)).isTrue();

        ebb.awaitSyncWith(redis);
        assertThat(to.call("REPLICAOF", "NO", "ONE")).isEqualTo("OK");

        assertThat(EveryType.contents(ebb)).isEqualTo(EveryType.contents(redis));
        assertThat(EveryType.write(to, 1)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"redis, embedded", "restartable, redis"})
    void eachLoadsTheOthersRdbFile(String writer, String reader) throws IOException {
        Server from = processes.server(writer).start();
        EveryType.fill(from);
        from.client().save();

        assertLoads(from, "dump.rdb", processes.server(reader));
    }

    @ParameterizedTest
    @CsvSource({"redis, embedded", "restartable, redis"})
    void eachLoadsTheOthersAofWithEveryTypeInItsBaseAndAfterIt(String writer, String reader) throws IOException {
        Server from = processes.server(writer).start("--save", "");
        EveryType.fill(from);
        Caller caller = new Caller(from);
        caller.call("CONFIG", "SET", "appendonly", "yes");
        Patience.await("the AOF's base").until(() -> {
            Info info = from.info();
            return info.says("aof_rewrite_scheduled", "0") && info.says("aof_rewrite_in_progress", "0");
        });
        assertThat(EveryType.write(caller, 1000)).isTrue();

        assertLoads(from, "appendonlydir", processes.server(reader), "--appendonly", "yes");
    }

    @ParameterizedTest
    @CsvSource({"redis, REDIS0012", "valkey, VALKEY080"})
    void rdbDialectChoosesTheFormOfFilesButNotOfSyncs(String dialect, String magic) throws IOException {
        Server ebb = processes.server("restartable").start();
        Caller db = new Caller(ebb);
        assertThat(db.call("CONFIG", "SET", "rdb-dialect", dialect)).isEqualTo("OK");
        db.call("SAVE");
        assertThat(ebb.dir().resolve("dump.rdb")).content(ISO_8859_1).startsWith("REDIS0011");

        EveryType.fill(ebb);
        db.call("SAVE");
        db.call("CONFIG", "SET", "appendonly", "yes");
        db.call("WAITAOF", "1", "0", "0");
        Server replica =
                processes.server("redis").start(Processes.replicaOf(ebb)).awaitSyncWith(ebb);

        assertThat(EveryType.contents(replica)).isEqualTo(EveryType.contents(ebb));
        assertThat(ebb.dir().resolve("dump.rdb")).content(ISO_8859_1).startsWith(magic);
        assertThat(ebb.dir().resolve("appendonlydir/appendonly.aof.1.base.rdb"))
                .content(ISO_8859_1)
                .startsWith(magic);
        assertLoads(ebb, "appendonlydir", processes.server("embedded"), "--appendonly", "yes");
    }

    private static void assertLoads(Server from, String name, Server to, String... directives) throws IOException {
        Map<String, Object> expected = EveryType.contents(from);
        from.stop();
        Files.move(from.dir().resolve(name), to.dir().resolve(name));

        assertThat(EveryType.contents(to.start(directives))).isEqualTo(expected).containsKeys("0 cart", "1 session:0");
    }

    private static void moveUnderWrites(Server from, Server to) throws Exception {
        int first = Integer.parseInt(from.client().get("rounds"));
        Caller writer = new Caller(from);
        CompletableFuture<Integer> acknowledged = CompletableFuture.supplyAsync(() -> {
            int round = first;
            while (round < MAX_ROUNDS && EveryType.write(writer, round)) {
                round++;
            }
            return round;
        });

        to.client().replicaof("127.0.0.1", from.port());
        to.awaitSyncWith(from);
        long synced = Long.parseLong(to.client().get("rounds"));
        Patience.await("writes after the sync")
                .until(() -> acknowledged.isDone() || Long.parseLong(to.client().get("rounds")) > synced + 20);
        assertThat(new Caller(from).call("FAILOVER", "TO", "127.0.0.1", Integer.toString(to.port())))
                .isEqualTo("OK");

        int rounds = acknowledged.get(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS);
        Patience.await("the takeover").until(() -> to.info().says("role", "master"));
        assertThat(to.client().get("rounds")).isEqualTo(Integer.toString(rounds));
        assertThat(EveryType.contents(to)).isEqualTo(EveryType.contents(from.awaitSyncWith(to)));
    }
}
