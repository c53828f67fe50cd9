package dev.ebb.it;

import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Child;
import dev.ebb.it.harness.Outcome;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CliIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void runsOneCommandWhoseWordsMayLookLikeOptions() {
        Server server = processes.embedded().start();

        assertThat(processes.run(cli(server, "-n", "3", "MSET", "-p", "-1", "@file", "--help")))
                .isEqualTo(Outcome.success("OK\n"));

        server.client().select(3);
        assertThat(server.client().mget("-p", "@file")).containsExactly("-1", "--help");
    }

    @Test
    void anErrorReplyFailsTheRun() {
        Server server = processes.embedded().start();

        assertThat(processes.run(cli(server, "GET")))
                .isEqualTo(new Outcome(1, "ERR wrong number of arguments for 'get' command\n", ""));
    }

    @Test
    void saysWhereItCouldNotConnect() {
        int port = processes.freePort();

        assertThat(processes.run(Programs.ebb("cli", "-p", Integer.toString(port), "PING")))
                .isEqualTo(
                        new Outcome(1, "", "ebb: could not connect to 127.0.0.1:" + port + ": Connection refused\n"));
    }

    @Test
    void readsLinesUntilQuitAndGoesOnAfterABadOne() {
        Server server = processes.embedded().start();

        Outcome outcome = processes
                .spawn(cli(server, "--no-raw"))
                .type("SET 'a b' \"\\xff\\n\"\n\nGET \"open\nGET \"a b\"\r\nquit\nDEL 'a b'\n")
                .finish();

        assertThat(outcome).isEqualTo(new Outcome(1, "OK\n\"\\xff\\n\"\n", "ebb: unbalanced quotes\n"));
        assertThat(server.client().exists("a b")).isTrue();
    }

    @Test
    void aScriptStopsWhenItsConnectionIsLost() {
        Server server = processes.restartable().start();
        Child script = processes.spawn(cli(server)).type("PING\n");
        await("the first reply").until(() -> script.out().equals("PONG\n"));

        server.kill().start();
        Outcome outcome = script.type("SET first 1\nSET second 2\n").finish();

        assertThat(outcome.status()).isOne();
        assertThat(server.client().dbSize()).isZero();
    }

    @Test
    void shutdownSucceedsWithoutAReply() {
        Server server = processes.ebb().start();

        assertThat(processes.run(cli(server, "SHUTDOWN", "NOSAVE"))).isEqualTo(Outcome.success(""));
        assertThat(server.awaitExit()).isZero();
    }

    @Test
    void sendsThePassword() {
        Server server = processes.redis("--requirepass", "secret").start();

        assertThat(processes.run(cli(server, "-a", "secret", "-3", "PING"))).isEqualTo(Outcome.success("PONG\n"));
        Outcome refused = processes.run(cli(server, "-a", "guess", "PING"));
        assertThat(refused.status()).isOne();
        assertThat(refused.err()).startsWith("ebb: AUTH failed: WRONGPASS");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--raw", "-3"})
    void printsMessagesAfterSubscribe(String option) {
        Server server = processes.redis().start();
        Child listener = processes.spawn(cli(server, option, "SUBSCRIBE", "news"));
        await("the subscription").until(() -> server.client().publish("news", "hello") == 1);

        await("the message")
                .untilAsserted(
                        () -> assertThat(listener.out()).isEqualTo("subscribe\nnews\n1\nmessage\nnews\nhello\n"));
    }

    @Test
    void printsCommandsAfterMonitor() {
        Server server = processes.redis().start();
        Child monitor = processes.spawn(cli(server, "MONITOR"));
        await("the monitor").until(() -> monitor.out().equals("OK\n"));

        server.client().get("watched");

        await("the command").untilAsserted(() -> assertThat(monitor.out()).contains("\"GET\" \"watched\""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--raw", "--no-raw", "--raw -3", "--no-raw -3"})
    void printsEveryKindOfReplyAsRedisCliDoes(String options) {
        Server server = processes.redis("--enable-debug-command", "yes").start();
        String script = """
                PING
                ECHO "quote \\" tab \\t é"
                DEBUG PROTOCOL integer
                DEBUG PROTOCOL double
                DEBUG PROTOCOL null
                DEBUG PROTOCOL true
                DEBUG PROTOCOL set
                DEBUG PROTOCOL map
                KEYS nothing
                SMEMBERS nothing
                HGETALL nothing
                EVAL "return {1, 2, 3, 4, 5, 6, 7, 8, {'a', {'b', 'c'}}, {}, 'z'}" 0
                """;
        String[] arguments = (options + " -p " + server.port()).split(" ");

        Outcome theirs = processes
                .spawn(Programs.redisTool("redis-cli", arguments))
                .type(script)
                .finish();
        Outcome ours =
                processes.spawn(cli(server, options.split(" "))).type(script).finish();

        assertThat(ours).isEqualTo(Outcome.success(theirs.out()));
    }

    @Test
    void printsInfoAsLinesEvenWhenItQuotesOtherText() {
        Server server = processes.embedded().start();

        assertThat(processes
                        .run(cli(server, "--no-raw", "INFO", "server"))
                        .out()
                        .lines())
                .contains("# Server", "tcp_port:" + server.port());
    }

    private static List<String> cli(Server server, String... arguments) {
        return Stream.concat(Programs.ebb("cli", "-p", Integer.toString(server.port())).stream(), Stream.of(arguments))
                .toList();
    }
}
