package dev.ebb.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.ClientKillParams;
import redis.clients.jedis.params.MigrateParams;
import redis.clients.jedis.params.SetParams;

class MigrateAndDebugIT {
    private static final String LOOPBACK = "127.0.0.1";
    private static final int TIMEOUT_MS = 30_000;

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void aKeyLeavesOnlyOnceTheTargetHasStoredIt() throws IOException {
        Server source =
                processes.restartable("--appendonly", "yes", "--save", "").start();
        Server target = processes.redis().start();
        Jedis here = source.client();
        Jedis there = target.client();
        String big = "x".repeat(300_000);
        here.mset("big", big, "taken", "new", "copied", "1");
        here.set("timed", "2", SetParams.setParams().px(1_000_000));
        there.set("taken", "old");
        there.configSet("requirepass", "keys");

        assertThatThrownBy(() -> migrate(here, target, 0, new MigrateParams(), "big"))
                .hasMessageContaining("NOAUTH");
        assertThatThrownBy(() -> migrate(here, target, 99, signedIn(), "big")).hasMessageContaining("out of range");
        assertThat(there.dbSize()).isOne();
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getByName(LOOPBACK))) {
            assertThatThrownBy(() -> here.migrate(LOOPBACK, silent.getLocalPort(), "big", 0, 20))
                    .hasMessageStartingWith("IOERR");
        }
        assertThat(migrate(here, target, 0, signedIn(), "missing")).isEqualTo("NOKEY");
        assertThat(migrate(here, target, 0, new MigrateParams().copy().auth2("default", "keys"), "copied"))
                .isEqualTo("OK");
        assertThatThrownBy(() -> migrate(here, target, 0, signedIn(), "big", "taken", "missing", "timed"))
                .hasMessageContaining("BUSYKEY");
        assertThat(here.keys("*")).containsOnly("taken", "copied");
        there.clientKill(new ClientKillParams().user("default"));
        there.ping();
        assertThat(migrate(here, target, 0, signedIn().replace(), "taken")).isEqualTo("OK");

        assertThat(there.mget("big", "taken", "copied", "timed")).containsExactly(big, "new", "1", "2");
        assertThat(there.pttl("timed")).isBetween(1L, 1_000_000L);
        assertThatThrownBy(() -> debug(here, "DIGEST")).hasMessageStartingWith("ERR DEBUG command not allowed");
        assertThat(source.kill().start("--appendonly", "yes").client().keys("*"))
                .containsOnly("copied");
    }

    @Test
    void reloadsKeepTheDataAndARedisReplicaHasTheSameDigest() {
        Server ebb = processes
                .embedded("--enable-debug-command", "local", "--appendonly", "yes")
                .start();
        Jedis client = ebb.client();
        debug(client, "SET-ACTIVE-EXPIRE", "0");
        client.set("timed", "1", SetParams.setParams().px(1_000_000));
        client.hset("hash", "field", "value");
        for (String reload : List.of("RELOAD", "LOADAOF", "LOADAOF")) {
            client.incr("timed");
            String before = debug(client, "DIGEST");
            assertThat(debug(client, reload)).isEqualTo("OK");
            assertThat(debug(client, "DIGEST")).isEqualTo(before);
        }
        client.set("unsaved", "1");
        debug(client, "RELOAD", "NOSAVE");
        assertThat(client.mget("timed", "unsaved")).containsExactly("2", null);

        Server redis = processes
                .redis("--enable-debug-command", "yes")
                .start(Processes.replicaOf(ebb))
                .awaitSyncWith(ebb);
        client.pfadd("sketch", "a", "b");
        client.pfcount("sketch");
        client.setbit("bits", 100, true);
        client.restore("restored", 1_000_000, client.dump("hash"));
        client.copy("hash", "copy", 3, false);
        redis.awaitSyncWith(ebb);
        assertThat(debug(redis.client(), "DIGEST")).isEqualTo(debug(client, "DIGEST"));
        assertThatThrownBy(() -> debug(client, "LOADAOF")).hasMessageContaining("backlog");
    }

    private static MigrateParams signedIn() {
        return new MigrateParams().auth("keys");
    }

    private static String migrate(Jedis client, Server target, int database, MigrateParams options, String... keys) {
        return client.migrate(LOOPBACK, target.port(), database, TIMEOUT_MS, options, keys);
    }

    private static String debug(Jedis client, String... words) {
        return new String((byte[]) client.sendCommand(() -> "DEBUG".getBytes(UTF_8), words), UTF_8);
    }
}
