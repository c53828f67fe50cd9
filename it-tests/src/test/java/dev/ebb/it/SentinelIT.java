package dev.ebb.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.exceptions.JedisException;

/** Real Sentinels, started from the shipped file. */
class SentinelIT {
    private static final String GROUP = "ebb";

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void sentinelsReplaceADeadPrimaryAndTheirClientFollows() throws IOException {
        Server primary = member("").start();
        Server heir =
                member("replica-priority 1").start(Processes.replicaOf(primary)).awaitSyncWith(primary);
        Server sibling = member("").start(Processes.replicaOf(primary)).awaitSyncWith(primary);
        List<Server> sentinels = List.of(sentinel(primary), sentinel(primary), sentinel(primary));
        sentinels.forEach(SentinelIT::awaitDiscovery);

        try (RedisSentinelClient client = RedisSentinelClient.builder()
                .masterName(GROUP)
                .sentinels(sentinels.stream().map(Server::address).collect(Collectors.toSet()))
                .build()) {
            client.set("order", "placed");
            heir.awaitSyncWith(primary);
            sibling.awaitSyncWith(primary);

            primary.kill();
            Patience.await("the client to follow")
                    .ignoreExceptionsInstanceOf(JedisException.class)
                    .until(() -> client.sadd("states", "paid") >= 0
                            && client.getCurrentMaster().equals(heir.address()));
            assertThat(client.get("order")).isEqualTo("placed");
        }
        awaitFollowing(sibling, heir);
        assertThat(sibling.client().smembers("states")).containsExactly("paid");
        assertThat(heir.info().number("sync_full")).isZero();

        primary.start();
        awaitFollowing(primary, heir);
        assertThat(primary.client().smembers("states")).containsExactly("paid");

        // Sentinel has had each server write its role to its file.
        assertThat(heir.client().configGet("replicaof")).containsEntry("replicaof", "");
        assertThat(Files.readString(fileOf(heir))).doesNotContain("replicaof");
        assertThat(Files.readAllLines(fileOf(sibling))).contains("replicaof 127.0.0.1 " + heir.port());
        assertThat(Files.readAllLines(fileOf(primary))).contains("replicaof 127.0.0.1 " + heir.port());
    }

    /** Sentinel closes every client of a server whose role it changes. */
    private static void awaitFollowing(Server replica, Server primary) {
        Patience.await("the replica to be moved")
                .ignoreExceptionsInstanceOf(JedisException.class)
                .until(() -> primary.info().says("role", "master")
                        && replica.info().says("master_port", Integer.toString(primary.port())));
        replica.awaitSyncWith(primary);
    }

    private static void awaitDiscovery(Server sentinel) {
        Patience.await("the Sentinel to find the group").until(() -> {
            Map<String, String> group = sentinel.client().sentinelMaster(GROUP);
            List<Map<String, String>> replicas = sentinel.client().sentinelReplicas(GROUP);
            return "2".equals(group.get("num-other-sentinels"))
                    && replicas.stream()
                                    .filter(replica -> "ok".equals(replica.get("master-link-status")))
                                    .count()
                            == 2;
        });
    }

    private static Path fileOf(Server server) {
        return Path.of(server.info().text("config_file"));
    }

    private Server member(String directive) throws IOException {
        Path file = Files.write(processes.newFolder().resolve("ebb.conf"), List.of(directive));
        return processes.restartable(file.toString());
    }

    private Server sentinel(Server primary) throws IOException {
        String shipped = Files.readString(Programs.checkout().resolve("conf/sentinel.conf"));
        assertThat(shipped).containsOnlyOnce(" 6379 ");
        Path file = Files.writeString(
                processes.newFolder().resolve("sentinel.conf"), shipped.replace(" 6379 ", " " + primary.port() + " "));
        Server sentinel = processes.redis(file.toString(), "--sentinel").start();
        Caller admin = new Caller(sentinel);
        assertThat(admin.call("SENTINEL", "SET", GROUP, "failover-timeout", "10000"))
                .isEqualTo("OK");
        assertThat(admin.call("SENTINEL", "DEBUG", "info-period", "500", "publish-period", "500"))
                .isEqualTo("OK");
        return sentinel;
    }
}
