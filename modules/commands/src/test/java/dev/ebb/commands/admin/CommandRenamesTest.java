package dev.ebb.commands.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.commands.TestNode;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.resp.Request;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CommandRenamesTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    private final CommandRenames renames = new CommandRenames(node.engine.table(), node.directives);

    @Test
    void aCommandAnswersOnlyToItsNewName() throws IOException {
        rename("FLUSHALL \"\"", "KEYS Listing", "OBJECT thing", "MODULE \"\"", "keys listing");

        node.expect("""
                FLUSHALL         -> -ERR unknown command 'FLUSHALL'
                ""               -> -ERR unknown command ''
                KEYS *           -> -ERR unknown command 'KEYS'...
                LISTING *        -> []
                listing          -> -ERR wrong number of arguments for 'keys' command
                thing encoding k -> nil
                thing nope       -> -ERR unknown subcommand 'nope'. Try THING HELP.
                """);
    }

    @Test
    void theCatalogTakesNewNamesAndAclRulesTakeTrueOnes() throws IOException {
        rename("FLUSHALL \"\"", "KEYS listing", "OBJECT thing");

        node.expect("""
                COMMAND INFO keys flushall listing|x    -> [nil, nil, nil]
                COMMAND INFO listing                    -> [["keys", 2, ...
                COMMAND INFO thing|freq                 -> [["object|freq", 3, ...
                COMMAND LIST FILTERBY PATTERN flush*    -> ["flushdb"]
                ACL SETUSER default -listing            -> -ERR Error in ACL SETUSER...
                ACL SETUSER default -keys -flushall     -> OK
                listing *                               -> -NOPERM...
                """);
    }

    @Test
    void theStreamCarriesTrueNamesEvenWhenTwoAreSwapped() throws IOException {
        rename("INCR spare", "DECR incr", "spare decr", "XGROUP groups", "DEL \"\"");

        node.expect("""
                DECR n -> 1
                MULTI
                INCR n
                EXEC   -> [0]
                groups CREATE s g 0 MKSTREAM
                PEXPIRE n 0
                """);

        assertThat(node.effects()).containsExactly("INCR n", "DECR n", "XGROUP CREATE s g 0 MKSTREAM", "DEL n");
    }

    @Test
    void replayTakesTrueNamesFirstAndThenTheNamesThatRedisWouldWrite() throws IOException {
        rename("INCR \"\"", "DECR incr", "INCRBY add", "MULTI \"\"");
        Replayer replayer = node.engine.newReplayer();

        replayer.apply(Request.of("MULTI"));
        replayer.apply(Request.of("INCR", "n"));
        replayer.apply(Request.of("add", "n", "10"));

        assertThat(replayer.apply(Request.of("EXEC"))).isEqualTo(ReplayResult.APPLIED);
        node.expect("GET n -> \"11\"");
    }

    @Test
    void anUnknownCommandIsAnError() {
        assertThatThrownBy(() -> rename("FLUSHAL secret"))
                .hasMessage("Cannot apply rename-command to 'flushal': there is no such command");
    }

    @Test
    void aNameThatIsTakenIsAnError() {
        assertThatThrownBy(() -> rename("KEYS get")).hasMessageEndingWith("another command has the new name");
    }

    private void rename(String... lines) throws IOException {
        for (String line : lines) {
            node.configure("rename-command " + line);
        }
        renames.apply();
    }
}
