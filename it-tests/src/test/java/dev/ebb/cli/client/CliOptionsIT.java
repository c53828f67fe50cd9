package dev.ebb.cli.client;

import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.cluster.Loopback;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import picocli.CommandLine;
import redis.clients.jedis.Protocol;

/** Tests {@code -c}, {@code -u}, {@code -x} and {@code --scan}, mostly in the test's JVM. */
class CliOptionsIT {
    private static final int SLOT_OF_FOO = 12_182;

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void aUrlSetsWhatItNamesAndLaterOptionsOverrideIt() throws IOException {
        Server server = processes.embedded().start();
        server.client().aclSetUser("ann", "on", ">p@ss/+", "+@all");
        String login = "-u redis://ann:p%40ss%2F+@127.0.0.1";
        int port = server.port();

        assertThat(cli("-a wrong -n 1 " + login + ":" + port + "/2 CLIENT INFO", ""))
                .contains("db=2", "user=ann");
        assertThat(cli(login + ":" + processes.freePort() + "/2 -n 3 -p " + port + " CLIENT INFO", ""))
                .contains("db=3", "user=ann");
        assertThat(cli("-n 4 -p " + port + " " + login + " CLIENT INFO", "")).contains("db=4");
        assertThatThrownBy(() -> cli("-u http://ann:secret@127.0.0.1 PING", ""))
                .isInstanceOf(CommandLine.ParameterException.class)
                .hasMessageStartingWith("a server's URL is")
                .hasMessageNotContaining("secret");
    }

    @Test
    void binaryValuesAndKeysPassUnchanged() throws IOException {
        String options = "-p " + processes.embedded().start().port();
        String bytes = "\u00ff\0\r\n";

        cli(options + " -x SET value", bytes);
        cli(options + " -x INCR", bytes);

        assertThat(cli(options + " GET value", "")).isEqualTo(bytes + "\n");
        assertThat(cli(options + " --scan --count 1 --pattern ????", "")).isEqualTo(bytes + "\n");
        assertThat(cli(options + " --scan --no-raw -c -3", "").lines())
                .containsExactlyInAnyOrder("\"value\"", "\"\\xff\\x00\\r\\n\"");
        assertThat(cli(options + " --scan -n 1", "")).isEmpty();
        assertThatThrownBy(() -> cli(options + " --scan --count 0", "")).hasMessage("SCAN failed: ERR syntax error");
    }

    @Test
    void argumentsThatWouldBeIgnoredAreRefused() {
        Server server = processes.embedded().start();
        String options = "-p " + server.port();

        assertThatThrownBy(() -> cli(options + " --scan session:*", ""))
                .isInstanceOf(CommandLine.ParameterException.class)
                .hasMessageContaining("--pattern");
        assertThatThrownBy(() -> cli(options + " -x", "SET key value\n"))
                .isInstanceOf(CommandLine.ParameterException.class)
                .hasMessageStartingWith("-x needs a command");
        assertThat(server.client().dbSize()).isZero();
    }

    @Test
    void followsAClustersRedirects() throws IOException {
        Server first = clusterNode(0, 8191);
        Server second = clusterNode(8192, 16_383);
        first.client()
                .sendCommand(
                        Protocol.Command.CLUSTER,
                        "MEET",
                        Loopback.HOST,
                        "" + second.port(),
                        second.client().configGet("cluster-port").get("cluster-port"));
        for (Server node : List.of(first, second)) {
            await("the cluster").until(() -> node.client().clusterInfo().contains("cluster_state:ok"));
            node.client().aclSetUser("ann", "on", ">secret", "~*", "+@all");
        }
        String options = "-c -p " + first.port();
        String script = "SET foo 1\nSET bar 2\nGET foo\n";
        Outcome theirs = processes
                .spawn(Programs.redisTool("redis-cli", options.split(" ")))
                .type(script)
                .finish();

        assertThat(cli(options, script)).isEqualTo(theirs.out()).contains("-> Redirected");
        assertThat(cli(options + " GET foo", "")).isEqualTo("1\n");
        assertThat(cli(options + " --no-raw CLUSTER NODES", "").lines()).hasSize(2);
        assertThat(cli(options + " --no-raw CLUSTER INFO", "")).startsWith("cluster_state:ok\r\n");
        assertThat(cli("-p " + first.port() + " GET foo", "")).startsWith("MOVED");
        assertThat(cli(options, "AUTH ann secret\nGET foo\nACL WHOAMI\n")).endsWith("1\nann\n");
        assertThat(cli(options + " --scan", "")).isEqualTo("bar\nfoo\n");
        assertThat(cli(options, "MULTI\nDEL foo\nEXEC\nGET foo\n"))
                .contains("EXECABORT")
                .endsWith("\n1\n");

        // The first node sends an ASK back until it is told of the move, so the client goes round in a circle.
        second.client().clusterSetSlotMigrating(SLOT_OF_FOO, first.client().clusterMyId());
        assertThat(cli(options, "GET {foo}new\n").lines())
                .hasSize(CliSession.MAX_REDIRECTS + 1)
                .last()
                .asString()
                .startsWith("MOVED");
        first.client().clusterSetSlotImporting(SLOT_OF_FOO, second.client().clusterMyId());
        assertThat(cli(options + " SET {foo}new 3", "")).isEqualTo("OK\n");
        assertThat(first.client().clusterCountKeysInSlot(SLOT_OF_FOO)).isOne();
    }

    @Test
    void aPipedRunLoadsNoLineEditor() {
        Server server = processes.embedded().start();
        var command = new ProcessBuilder(Programs.ebb("cli", "-p", "" + server.port()));
        command.environment().put("EBB_JAVA_OPTS", "-Xlog:class+load");

        assertThat(processes.spawn(command).type("PING\n").finish().out())
                .contains("PONG", CliSession.class.getName())
                .doesNotContain("org.jline");
    }

    @Test
    @Tag("soak")
    void theManualsExamplesWork() {
        Server server = processes.embedded().start();
        String script = String.join("", Programs.examples("client.md", "sh"))
                .replace("ebb cli", String.join(" ", Programs.ebb("cli", "-p", "" + server.port())));

        assertThat(processes.run(List.of("sh", "-ec", script)))
                .isEqualTo(Outcome.success("OK\nhello\n1\n2\nOK\ngreeting\n1\n"));
        assertThat(server.client().get("letter")).isEqualTo("Dear reader,\n");
    }

    private Server clusterNode(int firstSlot, int lastSlot) {
        Server node = processes
                .redis("--cluster-enabled", "yes", "--cluster-port", "" + processes.freePort())
                .start();
        node.client().clusterAddSlotsRange(firstSlot, lastSlot);
        return node;
    }

    private static String cli(String arguments, String input) throws IOException {
        return EmbeddedCli.run(List.of(arguments.split(" ")), input).out();
    }
}
