package dev.ebb.it.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.seeds.Seeds;
import dev.ebb.client.Client;
import dev.ebb.commands.generator.Grammar;
import dev.ebb.commands.generator.RequestGenerator;
import dev.ebb.commands.generator.Vocabulary;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every command, with words that would break a line, a number or a buffer. */
class HostileWordsIT {
    private static final String FORGED = "forged:1";
    private static final List<String> WORDS = List.of(
            "a\r\n" + FORGED + "\r\n",
            "b\n" + FORGED,
            "\r\n+" + FORGED,
            "\0",
            "\"",
            "'\\",
            "%s%n{}",
            "",
            "2147483648",
            "-2147483649",
            "1e400",
            "*".repeat(5000),
            "[".repeat(5000));

    /** These wait, dial, end the connection or change how it replies, and have tests of their own. */
    private static final Pattern LEFT_OUT = Pattern.compile(
            "b[lrz].*|xread.*|wait.*|shutdown|migrate|replicaof|slaveof|failover|p?sync|replconf|monitor|quit|multi|debug.*|[ps]?(un)?subscribe|client\\|(kill|pause|reply|tracking)");

    private static final int TRIES_PER_COMMAND = 40;

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void noWordStopsTheServerOrForgesALine() throws IOException {
        Path config = Files.writeString(
                processes.newFolder().resolve("ebb.conf"), "save \"\"\nloglevel debug\nslowlog-log-slower-than 0\n");
        Server server = processes.ebb(config.toString()).start();
        Random random = new Random(Seeds.ofRun());
        RequestGenerator requests = new RequestGenerator(random, new Vocabulary(random));
        try (Client client = Client.connect(Loopback.HOST, server.port(), Patience.LIMIT)) {
            for (Grammar command : Declared.allOf(client)) {
                for (int i = 0;
                        i < TRIES_PER_COMMAND
                                && !LEFT_OUT.matcher(command.name()).matches();
                        i++) {
                    List<String> words = new ArrayList<>(command.nameWords());
                    List<String> usual = Coverage.isExcused(command.name())
                            ? List.of("k", "v", "1").subList(0, random.nextInt(4))
                            : requests.next(command).stream().skip(words.size()).toList();
                    usual.forEach(
                            word -> words.add(random.nextInt(3) == 0 ? WORDS.get(random.nextInt(WORDS.size())) : word));
                    assertAnsweredOnce(client, words);
                }
            }
            for (Reply setting : client.call("CONFIG", "GET", "*").items()) {
                assertAnsweredOnce(client, List.of("CONFIG", "SET", setting.text(), WORDS.get(0)));
            }
            client.call("CONFIG", "REWRITE");

            assertHasNoForgedLine(client.call("INFO", "everything").text());
            assertHasNoForgedLine(client.call("CLIENT", "LIST").text());
        }
        assertHasNoForgedLine(Files.readString(config, ISO_8859_1));
        assertHasNoForgedLine(server.log());
        assertThat(server.log()).doesNotContain("internal error");
    }

    /** A line break in a reply's line would put the echo out of step. */
    private static void assertAnsweredOnce(Client client, List<String> words) throws IOException {
        client.send(words.stream().map(Slice::of).toList());
        client.read();
        assertThat(client.call("ECHO", "in step").text()).as("after %s", words).isEqualTo("in step");
    }

    private static void assertHasNoForgedLine(String text) {
        assertThat(text.lines()).isNotEmpty().noneMatch(line -> line.startsWith(FORGED));
    }
}
