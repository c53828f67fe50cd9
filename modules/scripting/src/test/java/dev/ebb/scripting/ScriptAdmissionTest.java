package dev.ebb.scripting;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.Restrictions;
import dev.ebb.commands.SlowSnapshot;
import dev.ebb.commands.TestClient;
import dev.ebb.commands.TestNode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ScriptAdmissionTest {
    private static final String PUSH = "\"return redis.call('rpush', KEYS[1], 'x')\"";
    private static final String READ = "\"#!lua flags=no-writes\\nreturn redis.call('llen', KEYS[1])\"";

    @RegisterExtension
    final ScriptNode lua = new ScriptNode();

    private final TestNode node = lua.node;
    private String pushSha;
    private String readSha;

    @BeforeEach
    void loadScripts() {
        pushSha = node.call("SCRIPT LOAD " + PUSH);
        readSha = node.call("SCRIPT LOAD " + READ);
        node.ask("FUNCTION", "LOAD", """
                #!lua name=lists
                redis.register_function('push', function(keys) return redis.call('rpush', keys[1], 'x') end)
                redis.register_function{function_name='length', flags={'no-writes'},
                    callback=function(keys) return redis.call('llen', keys[1]) end}
                """);
    }

    @Test
    void aScriptThatDeclaresABigValueWaitsUntilTheSnapshotHasWrittenIt() {
        SlowSnapshot.addBigList(node, "list");
        SlowSnapshot.start(node);

        node.expect("EVAL " + PUSH + " 1 other -> 1");
        expectOnlyReadersToRun(10);

        node.runChores();
        node.expect("EVAL " + PUSH + " 1 list -> 11 \n FCALL push 1 list -> 12");
    }

    @Test
    void aSnapshotWithFullBuffersHoldsEveryScriptThatMayWrite() {
        SlowSnapshot.startCongested(node);

        node.expect("EVAL \"return redis.call('set', 'undeclared', 1)\" 0 -> (postponed)");
        expectOnlyReadersToRun(0);
    }

    @Test
    void aWritePauseLetsReadOnlyScriptsRun() {
        node.expect("CLIENT PAUSE 60000 WRITE");

        expectOnlyReadersToRun(0);
    }

    @Test
    void aScriptWithFlagsIsJudgedBeforeItStartsAndOneWithoutByItsCommands() {
        node.engine.restrictions().add(Restrictions.Kind.FEW_REPLICAS, () -> true, () -> "NOREPLICAS no");

        node.expect("""
                EVAL "#!lua\\nreturn 1" 0 -> -NOREPLICAS no
                FCALL push 1 list -> -NOREPLICAS no
                EVAL "return 1" 0 -> 1
                EVAL "#!lua flags=nonsense\\nreturn 1" 0 -> -ERR Unexpected flag in script shebang: nonsense
                """);
        assertThat(node.call("EVAL " + PUSH + " 1 list")).startsWith("-NOREPLICAS no script: ");
    }

    @Test
    void aScriptMeetsTheRestrictionsThatItsTransactionHasChanged() {
        node.engine
                .restrictions()
                .add(Restrictions.Kind.READ_ONLY, () -> node.engine.keyspace().isEmpty(), () -> "READONLY no");

        node.expect("MULTI \n FUNCTION FLUSH \n EVAL " + PUSH + " 1 list -> QUEUED");

        assertThat(node.call("EXEC")).startsWith("[OK, -READONLY no script: ");
    }

    @Test
    void aTransactionWaitsForTheKeysOfItsScripts() {
        SlowSnapshot.addBigList(node, "list");
        SlowSnapshot.start(node);
        TestClient client = node.connect();

        client.expect("MULTI \n FCALL push 1 list -> QUEUED \n EXEC -> (postponed)");
        node.runChores();
        client.expect("EXEC -> [11]");
    }

    private void expectOnlyReadersToRun(int length) {
        node.expect("EVAL " + PUSH + " 1 list -> (postponed)");
        node.expect("EVALSHA " + pushSha + " 1 list -> (postponed)");
        node.expect("FCALL push 1 list -> (postponed)");

        node.expect("EVAL " + READ + " 1 list -> " + length);
        node.expect("EVALSHA " + readSha + " 1 list -> " + length);
        node.expect("FCALL length 1 list -> " + length);
        node.expect("EVAL_RO \"return 7\" 1 list -> 7");
        node.connect().expect("MULTI \n FCALL length 1 list \n EXEC -> [" + length + "]");
    }
}
