package dev.ebb.cli.client;

import static dev.ebb.it.harness.Patience.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.cli.editor.CommandHistory;
import dev.ebb.client.Client;
import dev.ebb.client.ClientLogin;
import dev.ebb.client.HostPort;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.cluster.Loopback;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.jline.terminal.Size;
import org.jline.terminal.impl.LineDisciplineTerminal;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Types into the prompt through a terminal on streams. */
class PromptIT {
    private static final String CTRL_C = "\u0003";
    private static final String CTRL_D = "\u0004";
    private static final String UP = "\u001bOA";
    private static final String LEFT = "\u001bOD";

    /** JLine turns on bracketed paste when it starts to read a line. */
    private static final String READY = "\u001b[?2004h";

    @RegisterExtension
    final Processes processes = new Processes();

    @TempDir
    Path home;

    private final ByteArrayOutputStream screen = new ByteArrayOutputStream();
    private LineDisciplineTerminal terminal;
    private FutureTask<?> prompt;

    @AfterEach
    void ctrlDLeavesThePrompt() throws Exception {
        type(CTRL_D);
        prompt.get(30, TimeUnit.SECONDS);
        terminal.close();
    }

    @Test
    void sendsWhatWasTypedEditedAndCompleted() throws IOException {
        Server server = open(processes.embedded());

        enter("SET !a \"x\\\\y\\x41 !! é\"\r");
        enter("SET b\\c 13" + LEFT + "2\r");
        enter("SET d 1 keep\t\r");
        enter("pexpirea\td 99999999999999\r");
        assertThat(enter("GET \"open\r")).contains("ebb: unbalanced quotes");

        assertThat(server.client().mget("!a", "b\\c", "d")).containsExactly("x\\yA !! é", "123", "1");
        assertThat(server.client().pexpireTime("d")).isEqualTo(99_999_999_999_999L);
    }

    @Test
    void theHistoryOutlivesThePrompt() throws Exception {
        Server server = open(processes.embedded());
        enter("INCR n\r");
        ctrlDLeavesThePrompt();

        openOn(server);

        assertThat(enter(UP + "\r")).contains("(integer) 2");
    }

    @Test
    void eachPastedLineIsACommand() throws IOException {
        Server server = open(processes.embedded());

        enter("\u001b[200~RPUSH list a\rRPUSH list b\u001b[201~\r");

        assertThat(server.client().lrange("list", 0, -1)).containsExactly("a", "b");
    }

    @Test
    void hintsAppearAfterAuthWhichTheHistoryOmits() throws IOException {
        open(processes.embedded("--requirepass", "secret"));

        assertThat(enter("LINDEX \r")).doesNotContain("key index");
        enter("AUTH secret\r");
        type("LINDEX ");

        awaitOnScreen("key index");
        enter(CTRL_C);
        assertThat(home.resolve(".ebb_cli_history")).hasContent("LINDEX");
    }

    @Test
    void ctrlCEndsAWaitAndTheNextCommandHasTheSameLoginAndDatabase() throws IOException {
        Server server = open(processes.embedded());
        server.client().aclSetUser("ann", "on", ">secret", "~*", "&*", "+@all");
        enter("AUTH ann secret\r");
        enter("SELECT 2\r");

        type("BLPOP jobs 0\r");
        await("the block").until(() -> server.info().number("blocked_clients") == 1);
        assertThat(enter(CTRL_C)).doesNotContain("ebb:");
        await("the end of the block").until(() -> server.info().number("blocked_clients") == 0);

        type("SUBSCRIBE news\r");
        await("the subscription").until(() -> server.client().publish("news", "hello") == 1);
        awaitOnScreen("\"hello\"");
        enter(CTRL_C);

        assertThat(enter("CLIENT INFO\r")).contains("db=2", "user=ann");
    }

    @Test
    void ctrlCDiscardsTheLineAndLeavesATransactionOpen() throws IOException {
        open(processes.embedded());
        assertThat(enter("MULTI\r")).contains("(TX)>");
        enter("INCR n\r");

        type("INCR nope");
        awaitOnScreen("pe");
        enter(CTRL_C);

        assertThat(enter("EXEC\r")).contains("1) (integer) 1").doesNotContain("2) ");
    }

    private Server open(Server server) throws IOException {
        openOn(server.start());
        return server;
    }

    private void openOn(Server server) throws IOException {
        screen.reset();
        terminal = new LineDisciplineTerminal("test", "xterm", screen, UTF_8);
        // This is the size of a pseudo-terminal that nobody has set up.
        terminal.setSize(Size.of(0, 0));
        var target = new ServerAddress(
                new HostPort(Loopback.HOST, server.port()), 0, ClientLogin.ANONYMOUS, false, Client.NO_TIMEOUT);
        prompt = new FutureTask<>(() -> {
            try (var session = new CliSession(target, new ReplyPrinter(screen, false), CliSession.Redirects.FOLLOW)) {
                new Prompt(session, terminal, CommandHistory.locatedBy(Map.of("HOME", home.toString()))).run();
            }
            return null;
        });
        new Thread(prompt, "prompt").start();
        awaitPrompt();
    }

    /** Types keys that end a line, and returns what was shown up to the next prompt. */
    private String enter(String keys) throws IOException {
        type(keys);
        awaitPrompt();
        return screen.toString(UTF_8);
    }

    private void type(String keys) throws IOException {
        screen.reset();
        terminal.processInputBytes(keys.getBytes(UTF_8));
    }

    private void awaitPrompt() {
        await("the prompt")
                .untilAsserted(() -> assertThat(screen.toString(UTF_8)).containsSubsequence(READY, ">"));
    }

    private void awaitOnScreen(String text) {
        await(text).untilAsserted(() -> assertThat(screen.toString(UTF_8)).contains(text));
    }
}
