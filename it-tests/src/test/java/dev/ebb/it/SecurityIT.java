package dev.ebb.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisConnectionException;

class SecurityIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void aRuleMayAllowAnyOneSubcommandOfDebug() {
        Jedis client =
                processes.embedded("--enable-debug-command", "yes").start().client();

        client.aclSetUser("probe", "+debug|object", "+debug|jmap", "+debug|reload");

        assertThat(client.aclDryRun("probe", "DEBUG", "RELOAD")).isEqualTo("OK");
        assertThat(client.aclDryRun("probe", "DEBUG", "LOADAOF")).contains("no permissions");
    }

    @Test
    void aReplicaSignsInAsAUserThatMayOnlyReplicate() {
        Server primary = processes
                .restartable("--requirepass", "secret", "--user", "sync", "on", ">s3", "+psync", "+replconf")
                .start();
        assertThatThrownBy(() -> primary.client().set("cart", "full")).hasMessageStartingWith("NOAUTH");
        primary.client().auth("secret");
        primary.client().set("cart", "full");

        Server replica = processes
                .restartable("--masteruser", "sync", "--masterauth", "wrong")
                .start(Processes.replicaOf(primary));
        Patience.await("the refusal").until(() -> replica.log().contains("WRONGPASS"));
        replica.client().configSet("masterauth", "s3");

        assertThat(replica.awaitSyncWith(primary).client().get("cart")).isEqualTo("full");
        assertThat(primary.client().clientList()).contains(" user=sync ");
        assertThat(primary.log() + replica.log()).doesNotContain("secret", "s3");
        assertThatThrownBy(() -> primary.client().configSet("dbfilename", "other.rdb"))
                .hasMessageEndingWith("can't set protected config");
    }

    @Test
    void aScriptHasOnlyItsCallersRights() {
        Jedis client = processes
                .embedded("--user", "app", "on", "nopass", "+@all", "~app:*")
                .start()
                .client();
        client.auth("app", "any");

        assertThat(client.eval("return redis.call('incr', 'app:visits')")).isEqualTo(1L);
        assertThatThrownBy(() -> client.eval("return redis.call('incr', 'other')"))
                .hasMessageContaining("No permissions to access a key");
        assertThat(client.aclLog().get(0).getContext()).isEqualTo("lua");
    }

    @Test
    void configRewriteKeepsTheUsers() throws IOException {
        Path file = Files.writeString(
                processes.newFolder().resolve("ebb.conf"), "user kept on >k +ping\nuser gone on nopass\n");
        Server server = processes.restartable(file.toString()).start();
        server.client().aclSetUser("app", "on", ">hunter2", "~app:*", "+@string", "(+del ~tmp:*)");
        server.client().aclDelUser("gone");
        server.client().configSet("requirepass", "secret");
        List<String> users = server.client().aclList();

        server.client().configRewrite();
        server.restart().client().auth("secret");

        assertThat(server.client().aclList()).isEqualTo(users).hasSize(3);
        assertThat(file).content().contains("user kept on >k +ping\n").doesNotContain("hunter2");
        assertThat(processes.run(
                        Programs.ebb("cli", "-p", "" + server.port(), "--user", "app", "-a", "hunter2", "GET", "k")))
                .satisfies(outcome -> assertThat(outcome.out() + outcome.err()).contains("NOPERM"));
    }

    @Test
    void anAclFileIsLoadedWholeOrNotAtAll() throws IOException {
        Server server = processes.embedded("--aclfile", "users.acl", "--requirepass", "secret");
        Path file = Files.writeString(
                server.dir().resolve("users.acl"),
                "\uFEFF# Apps\r\n\r\nuser  ann on >a\"b +@all ~*\r\nuser bob on nopass +ping");
        Jedis admin = server.start().client();
        Jedis ann = server.connect();
        Jedis bob = server.connect();
        admin.auth("secret");
        ann.auth("ann", "a\"b");
        bob.auth("bob", "any");

        Files.writeString(file, "user ann on nopass\nuser eve <typed\n");
        assertThatThrownBy(admin::aclLoad)
                .hasMessageContaining("users.acl, line 2: '<...'")
                .hasMessageNotContaining("typed");
        assertThat(ann.set("k", "v")).isEqualTo("OK");

        Files.writeString(file, "user ann on nopass +get ~*\n");
        admin.aclLoad();
        assertThat(ann.get("k")).isEqualTo("v");
        assertThatThrownBy(() -> ann.set("k", "w")).hasMessageStartingWith("NOPERM");
        assertThatThrownBy(bob::ping).isInstanceOf(JedisConnectionException.class);

        admin.aclSave();
        assertThat(Files.readAllLines(file)).isEqualTo(admin.aclList());
    }

    @Test
    void aUnixSocketServesAgainAfterACrashAndGoesAtShutdown() throws IOException {
        Server server = processes.ebb(
                "--unixsocket", "ebb.sock", "--unixsocketperm", "640", "--enable-protected-configs", "local");
        Path socket = server.dir().resolve("ebb.sock");
        server.start().kill().start();

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(socket)))
                .isEqualTo("rw-r-----");
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            channel.write(UTF_8.encode("CONFIG SET dbfilename other.rdb\r\nCLIENT INFO\r\nQUIT\r\n"));
            assertThat(new String(Channels.newInputStream(channel).readAllBytes(), UTF_8))
                    .startsWith("+OK\r\n")
                    .contains(" addr=" + socket + ":0 laddr=" + socket + ":0 ");
        }

        assertThat(server.terminate()).isZero();
        assertThat(socket).doesNotExist();
        Files.writeString(socket, "precious");
        assertThat(server.launch().awaitExit()).isNotZero();
        assertThat(socket).hasContent("precious");
    }
}
