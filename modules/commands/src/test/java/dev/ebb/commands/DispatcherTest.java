package dev.ebb.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.stats.Section;
import dev.ebb.commands.declaration.Group;
import dev.ebb.resp.RespWriter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DispatcherTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    @Test
    void badRequestsGetRedisErrorsAndAreCounted() {
        node.expect("""
                NOPE a "b\\r\\nc" -> -ERR unknown command 'NOPE', with args beginning with: 'a' 'b  c' ...
                GET               -> -ERR wrong number of arguments for 'get' command
                OBJECT            -> -ERR wrong number of arguments for 'object' command
                OBJECT freq       -> -ERR wrong number of arguments for 'object|freq' command
                object nope k     -> -ERR unknown subcommand 'nope'. Try OBJECT HELP.
                SET k text
                INCR k            -> -ERR value is not an integer or out of range
                """);

        assertThat(node.info(Section.ERRORSTATS, "errorstat_ERR")).isEqualTo("count=6");
        assertThat(node.info(Section.COMMANDSTATS, "cmdstat_get"))
                .startsWith("calls=0,")
                .endsWith("rejected_calls=1,failed_calls=0");
        assertThat(node.info(Section.COMMANDSTATS, "cmdstat_incr"))
                .startsWith("calls=1,")
                .endsWith("rejected_calls=0,failed_calls=1");
    }

    @Test
    void onlyCommandsThatChangeSomethingEnterTheStream() {
        node.expect("""
                SET k 1
                SETNX k 2 -> 0
                DEL gone  -> 0
                GET k
                SELECT 3
                INCR k
                """);

        assertThat(node.effects()).containsExactly("SET k 1", "SELECT 3", "INCR k");
    }

    @Test
    void aLazyExpiryAndTheWriteThatCausedItAreOneUnit() {
        node.expect("SET k 7 PX 10");
        node.effects();
        node.advance(11);

        node.expect("INCR k -> 1");

        assertThat(node.effects()).containsExactly("MULTI", "DEL k", "INCR k", "EXEC");
    }

    @Test
    void fullMemoryRefusesGrowthButNotReadsOrDeletes() {
        node.expect("SET k v");
        node.configure("maxmemory 1");

        node.expect("""
                SET more v -> -OOM command not allowed when used memory > 'maxmemory'.
                GET k      -> "v"
                DEL k      -> 1
                """);
    }

    @Test
    void aWritePauseHoldsWritesAndHidesExpiredKeys() {
        node.expect("SET k v PX 10");
        node.engine.pauses().set(this, Pauses.Scope.WRITES);
        node.advance(11);

        node.expect("""
                SET other v -> (postponed)
                GET k       -> nil
                DBSIZE      -> 1
                """);
        node.engine.pauses().set(this, Pauses.Scope.NONE);
        node.expect("SET other v -> OK");
    }

    @Test
    void aFaultyHandlerFailsItsCommandOnlyUnlessItHadBegunAChange() {
        node.engine.table().add(Group.SERVER, List.of(Command.of("FAULT [key]").handler(call -> {
            call.reply().array(2);
            call.wordsFrom(1).forEach(call.database()::delete);
            throw new IllegalStateException("planted");
        })));

        node.expect("""
                FAULT   -> -ERR internal error; the server's log has the cause
                SET k v -> OK
                """);
        assertThatThrownBy(() -> node.call("FAULT k")).hasMessage("planted");
    }

    @Test
    void aWaitEndsAtItsTimeOut() {
        node.engine
                .table()
                .add(
                        Group.SERVER,
                        List.of(Command.of("NAP").handler(call -> call.suspend().timeout(50, RespWriter::nil))));
        TestClient client = node.connect();
        client.expect("NAP -> (waiting)");

        node.advance(49);
        node.runChores();
        assertThat(node.info(Section.CLIENTS, "blocked_clients")).isEqualTo("1");

        node.advance(1);
        node.runChores();
        assertThat(client.read()).isEqualTo("nil");
        assertThat(node.info(Section.CLIENTS, "blocked_clients")).isEqualTo("0");
    }
}
