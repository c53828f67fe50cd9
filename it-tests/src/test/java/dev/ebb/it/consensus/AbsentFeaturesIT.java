package dev.ebb.it.consensus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A member has no AOF and no replicas, yet files and tools that name them work with it. It needs no group for that. */
class AbsentFeaturesIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void aMemberHasEveryCommandAndEveryFigureOfASingleServer() {
        Server single = processes.embedded().start();
        Server member = member();

        assertThat(member.client().commandList()).containsAll(single.client().commandList());
        assertThat(fieldsOf(member)).containsAll(fieldsOf(single));
    }

    @Test
    void settingsAndRulesMayNameWhatItLacks() {
        Caller caller = new Caller(
                member(
                        "--appendonly no",
                        "--appendfsync always",
                        "--repl-backlog-size 2mb",
                        "--user ops on nopass +psync +replconf +bgrewriteaof +debug|reload +role +sentinel +consensus|members"));

        assertThat(caller.call("CONFIG", "GET", "appendfsync")).contains("always");
        assertThat(caller.call("CONFIG", "SET", "appendfsync", "no", "repl-timeout", "30", "appendonly", "no"))
                .isEqualTo("OK");
        assertThat(caller.call("CONFIG", "SET", "appendonly", "yes"))
                .contains("the Raft log already keeps every write");
        assertThat(caller.call("CONFIG", "GET", "appendonly")).contains("no");
        assertThat(caller.call("INFO", "replication")).contains("repl_backlog_size:2097152");
        assertThat(caller.call("ACL", "DRYRUN", "ops", "PSYNC", "?", "-1")).isEqualTo("OK");
        assertThat(caller.call("ACL", "DRYRUN", "ops", "CONSENSUS", "MEMBERS")).isEqualTo("OK");
    }

    @ParameterizedTest
    @CsvSource({
        "--user ops on +sentinal, Unknown command",
        "--aclfile absent.acl, Cannot load the users",
        "--rename-command sentinal other, Cannot apply rename-command"
    })
    void aMistakeThatNeedsTheMembersCommandsStopsTheStartBeforeRaftRuns(String directive, String reason) {
        Server node = processes.embedded(directive);

        assertThatThrownBy(() -> startAsMember(node)).hasMessageContaining(reason);
        assertThat(node.log()).contains("Listening on").doesNotContain("for Raft");
    }

    private Server member(String... directives) {
        return startAsMember(processes.embedded(directives));
    }

    private Server startAsMember(Server node) {
        String absent = "127.0.0.1:%d:%d,127.0.0.1:%d:%d"
                .formatted(processes.freePort(), processes.freePort(), processes.freePort(), processes.freePort());
        return node.start("--consensus-peers", node.address() + ":" + processes.freePort() + "," + absent);
    }

    private static List<String> fieldsOf(Server server) {
        return server.client()
                .info()
                .lines()
                .filter(line -> line.contains(":") && !line.startsWith("errorstat"))
                .map(line -> line.substring(0, line.indexOf(':')))
                .toList();
    }
}
