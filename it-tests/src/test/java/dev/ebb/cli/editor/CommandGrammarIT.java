package dev.ebb.cli.editor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.client.Client;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandGrammarIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @ParameterizedTest
    @CsvSource({"ebb, 2", "redis, 2", "redis, 3"})
    void hintsAndCompletionsFollowTheServersDocs(String kind, String protocol) throws IOException {
        Server server = (kind.equals("ebb") ? processes.embedded() : processes.redis()).start();
        CommandGrammar grammar;
        try (Client client = Client.connect(Loopback.HOST, server.port(), Duration.ofSeconds(30))) {
            client.call("HELLO", protocol);
            grammar = CommandGrammar.of(client.call("COMMAND", "DOCS"));
        }

        assertThat(grammar.hint("get")).isEqualTo(" key");
        assertThat(grammar.hint("GET k ")).isEmpty();
        assertThat(grammar.hint("EXPIRE 'a b' ")).isEqualTo("seconds [NX|XX|GT|LT]");
        assertThat(grammar.hint("MSET a 1 b ")).isEqualTo("value [key value ...]");
        assertThat(grammar.hint("SET k v ex ")).startsWith("seconds [NX|XX").endsWith("[GET]");
        assertThat(grammar.hint("SET k v EX 1 NX ")).isEqualTo("[GET]");
        assertThat(grammar.hint("ZADD k NX 1 ")).isEqualTo("member [score member ...]");
        assertThat(grammar.hint("CONFIG ")).isEqualTo("subcommand");
        assertThat(grammar.hint("object encoding ")).isEqualTo("key");
        assertThat(grammar.hint("GET \"open ")).isEmpty();
        assertThat(grammar.hint("NOPE ")).isEmpty();

        assertThat(grammar.completions("hgeta")).containsExactly("hgetall");
        assertThat(grammar.completions("config RE")).containsExactly("RESETSTAT", "REWRITE");
        assertThat(grammar.completions("SET ")).isEmpty();
        assertThat(grammar.completions("SET k v E")).containsExactly("EX", "EXAT");
        assertThat(grammar.completions("SCAN 0 COUNT 5 ")).containsExactly("MATCH", "TYPE");
        assertThat(grammar.completions("ZUNION 2 a b AGGREGATE M")).containsExactly("MAX", "MIN");
        assertThat(grammar.completions("XREAD BLOCK 0 ")).contains("COUNT", "STREAMS");
    }

    @Test
    void oddDocsNeitherFailNorReachTheTerminalAsControlCharacters() {
        Reply argument = Reply.bulks("name", "\u001b[2J", "type", "new-kind", "flags");
        CommandGrammar grammar = CommandGrammar.of(Reply.array(
                Reply.bulk("odd"),
                Reply.array(Reply.bulk("arguments"), Reply.array(argument)),
                Reply.bulk("bare"),
                Reply.nil()));

        assertThat(grammar.hint("odd ")).isEqualTo("\\x1b[2J");
        assertThat(grammar.completions("")).containsExactly("BARE", "ODD");
    }
}
