package dev.ebb.it.consensus;

import static dev.ebb.it.harness.Patience.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.it.harness.Trio;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Users, scripts and shared settings on Ratis and real files. The simulated tests have the faults. */
class SharedStateIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void usersAndScriptsOutliveAFailoverAndARestartOfAll() throws IOException {
        Trio trio = new Trio(processes, "--aclfile", "users.acl", "--consensus-compact-size", "1kb");
        for (Server node : trio.nodes()) {
            Files.writeString(node.dir().resolve("users.acl"), "user retired on >secret +@all\n");
        }
        Server leader = trio.start().leader();
        Server heir = trio.followers().get(0);
        Files.writeString(heir.dir().resolve("users.acl"), "user loaded on >secret (~a +get)\n");

        assertThat(call(heir, "ACL", "LOAD")).isEqualTo("OK");
        for (Server node : trio.nodes()) {
            assertThat(call(node, "ACL", "SETUSER", "leaver", "on", ">secret", "+@all"))
                    .isEqualTo("OK");
        }
        call(leader, "ACL", "DELUSER", "leaver");
        call(leader, "ACL", "SETUSER", "shop", "on", ">secret", "+@all");
        String sha = call(leader, "SCRIPT", "LOAD", "return 7 --" + "x".repeat(3_000_000));
        assertThat(call(heir, "CONSENSUS", "CONFIG", "SET", "maxmemory", "1gb")).isEqualTo("OK");
        call(leader, "FAILOVER", "TO", "127.0.0.1", Integer.toString(heir.port()));
        await("the heir to lead").until(() -> heir.info().says("role", "master"));

        assertThat(call(heir, "ACL", "USERS")).isEqualTo("[default, loaded, shop]");
        assertThat(call(heir, "EVALSHA", sha, "0")).isEqualTo("7");

        await("a checkpoint").until(() -> heir.info().number("consensus_snapshot_index") > 0);
        trio.nodes().forEach(trio::kill);
        trio.start();

        for (Server node : trio.nodes()) {
            assertThat(call(node, "ACL", "USERS")).isEqualTo("[default, loaded, shop]");
            assertThat(call(node, "EVALSHA_RO", sha, "0")).isEqualTo("7");
            assertThat(node.info().number("maxmemory")).isEqualTo(1L << 30);
        }
        await("the members to agree in all else")
                .until(() -> trio.leader().info().says("consensus_differing_settings", ""));
    }

    @Test
    @Tag("soak")
    void aBackupGivesANewGroupItsUsersAndRedisLoadsIt() throws IOException {
        Trio old = new Trio(processes).start();
        Server leader = old.leader();
        call(leader, "SET", "k", "v");
        call(leader, "ACL", "SETUSER", "shop", "on", ">secret", "+@all");
        String sha = call(leader, "SCRIPT", "LOAD", "return 7");
        call(leader, "SAVE");
        old.nodes().forEach(old::kill);
        Trio restored = new Trio(processes);
        Server redis = processes.redis();
        Server alone = processes.embedded();
        for (Path dir : Stream.of(restored.nodes().get(0), redis, alone)
                .map(Server::dir)
                .toList()) {
            Files.copy(leader.dir().resolve("dump.rdb"), dir.resolve("dump.rdb"));
        }

        for (Server node : restored.start().nodes()) {
            assertThat(call(node, "AUTH", "shop", "secret")).isEqualTo("OK");
            assertThat(call(node, "EVALSHA_RO", sha, "0")).isEqualTo("7");
        }
        assertThat(call(redis.start(), "GET", "k")).isEqualTo("v");
        assertThat(call(alone.start(), "ACL", "USERS")).isEqualTo("[default]");
        call(alone, "SAVE");
        assertThat(Files.readString(alone.dir().resolve("dump.rdb"), ISO_8859_1))
                .doesNotContain("ebb-state");
    }

    private static String call(Server node, String... words) {
        return new Caller(node).call(words);
    }
}
