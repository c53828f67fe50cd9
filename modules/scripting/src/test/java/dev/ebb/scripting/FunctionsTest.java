package dev.ebb.scripting;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.stats.Section;
import dev.ebb.commands.TestClient;
import dev.ebb.commands.TestNode;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FunctionsTest {
    private static final String COUNTER = """
            #!lua name=counting
            local calls = 0
            redis.register_function('bump', function(keys) return redis.call('incr', keys[1]) end)
            redis.register_function{
              function_name = 'calls', flags = {'no-writes'}, callback = function() calls = calls + 1 return calls end}
            """;

    @RegisterExtension
    final ScriptNode lua = new ScriptNode();

    @RegisterExtension
    final ScriptNode replica = new ScriptNode();

    private final TestNode node = lua.node;

    @Test
    void functionsAreCalledInAnyCaseAndKeepTheirLibrarysVariables() {
        assertThat(load(COUNTER)).isEqualTo("\"counting\"");
        node.expect("""
                FCALL BUMP 1 n -> 1
                FCALL_RO calls 0 -> 1
                FCALL_RO calls 0 -> 2
                FCALL_RO bump 1 n -> -ERR Can not execute a script with write flag using *_ro command.
                FUNCTION STATS -> ["running_script", nil, "engines", ["LUA", ["libraries_count", 1, "functions_count", 2]]]
                FUNCTION LIST LIBRARYNAME other* -> []
                FUNCTION DELETE counting -> OK
                FCALL bump 1 n -> -ERR Function not found
                """);
    }

    @Test
    void aLibraryThatFailsChangesNothing() {
        load(COUNTER);
        node.effects();
        assertThat(load(COUNTER)).isEqualTo("-ERR Library 'counting' already exists");
        assertThat(load(COUNTER.replace("counting", "twin"))).isEqualTo("-ERR Function bump already exists");
        assertThat(load("#!lua name=eager\nredis.call('ping')")).endsWith("nonexistent global variable 'call'");
        assertThat(load("#!lua name=empty\n")).isEqualTo("-ERR No functions registered");
        assertThat(load("return 1")).isEqualTo("-ERR Missing library metadata");
        assertThat(node.effects()).isEmpty();
        assertThat(node.info(Section.MEMORY, "number_of_libraries")).isEqualTo("1");
    }

    @Test
    void librariesGoThroughTheStreamAndThroughFiles() throws IOException {
        load(COUNTER);
        node.replicateTo(replica.node);
        replica.node.expect("FCALL bump 1 n -> 1");

        node.engine.rdb().save(failure -> assertThat(failure).isNull());
        node.runChores();
        node.expect("FUNCTION FLUSH");
        node.engine
                .rdb()
                .load(
                        node.engine.loader(),
                        header -> {},
                        failure -> assertThat(failure).isNull());
        node.runChores();
        node.expect("FCALL bump 1 n -> 1");
    }

    @Test
    void aDumpIsRestoredUnderEachPolicy() {
        load(COUNTER);
        String restore = "FUNCTION RESTORE " + node.call("FUNCTION DUMP");
        load("#!lua name=extra\nredis.register_function('one', function() return 1 end)");
        assertThat(node.call(restore)).isEqualTo("-ERR Library counting already exists");
        assertThat(node.call(restore + " REPLACE")).isEqualTo("OK");
        node.expect("FCALL one 0 -> 1");
        assertThat(node.call(restore + " FLUSH")).isEqualTo("OK");
        node.expect("FUNCTION RESTORE junk -> -ERR DUMP payload version or checksum are wrong");
        node.replicateTo(replica.node);
        replica.node.expect("""
                FCALL one 0 -> -ERR Function not found
                FCALL calls 0 -> 1
                """);
    }

    private String load(String code) {
        return TestClient.show(node.ask("FUNCTION", "LOAD", code));
    }
}
