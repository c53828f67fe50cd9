package dev.ebb.scripting;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.stats.Section;
import dev.ebb.commands.Command;
import dev.ebb.commands.Restrictions;
import dev.ebb.commands.TestClient;
import dev.ebb.commands.TestNode;
import dev.ebb.commands.declaration.Group;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EvalTest {
    @RegisterExtension
    final ScriptNode lua = new ScriptNode();

    private final TestNode node = lua.node;

    @Test
    void valuesCrossInBothDirections() {
        node.expect("EVAL 'return {KEYS[1], ARGV[1], #ARGV}' 1 k a b -> [\"k\", \"a\", 2]");
        lua.expect("""
                return {1, 2.9, 'a', true, false, {ok = 'FINE'}, nil, 3} --> [1, 2, "a", 1, nil, FINE]
                return {redis.call('set', 'k', 'v').ok, redis.call('get', 'none') == false, redis.call('mget', 'k')} --> ["OK", 1, ["v"]]
                return redis.pcall('incr', 'k').err --> "ERR value is not an integer or out of range"
                redis.call('hset', 'h', 'f', 1) redis.setresp(3) return redis.call('hgetall', 'h').map.f --> "1"
                return redis.call('hgetall', 'h') --> ["f", "1"]
                return redis.call('multi') --> -ERR This Redis command is not allowed from script
                return redis.call('get', {}) --> -ERR Lua redis lib command arguments must be strings or integers
                """);
    }

    @Test
    void aScriptEntersTheStreamAsOneUnitOfEffects() {
        lua.eval("redis.call('set', 'a', 1, 'px', 5) redis.call('incr', 'b') error('late')");
        assertThat(node.effects())
                .containsExactly("MULTI", "SET a 1 PXAT " + (TestNode.START_MS + 5), "incr b", "EXEC");
    }

    @Test
    void anUnreplicatedWriteStaysOutButTheExpiryThatItMeetsDoesNot() {
        node.expect("SET old 1 PX 5");
        node.effects();
        node.advance(10);
        lua.eval("redis.set_repl(redis.REPL_NONE) redis.call('set', 'a', 1, 'px', 5) redis.call('incr', 'old')");
        assertThat(node.effects()).containsExactly("DEL old");
        lua.eval("redis.call('incr', 'b')");
        assertThat(node.effects()).containsExactly("incr b");
    }

    @Test
    void fullMemoryStopsOnlyAFirstWrite() {
        node.expect("MSET spare 1 other 1");
        node.configure("maxmemory 1");
        node.expect("""
                EVAL "redis.call('incr', 'n')" 0 -> -OOM command not allowed...
                EVAL "redis.call('del', 'spare') return redis.call('incr', 'n')" 0 -> 1
                EVAL "#!lua\\nreturn 1" 0 -> -OOM command not allowed...
                EVAL "#!lua flags=allow-oom\\nreturn redis.call('incr', 'n')" 0 -> 2
                """);
    }

    @Test
    void readOnlyScriptsAndReplicasRefuseWrites() {
        node.expect("""
                EVAL_RO "redis.call('del', 'k')" 0 -> -ERR Write commands are not allowed from read-only scripts...
                EVAL "#!lua flags=no-writes\\nredis.call('del', 'k')" 0 -> -ERR Write commands are not allowed...
                EVAL_RO "#!lua\\nreturn 1" 0 -> -ERR Can not execute a script with write flag using *_ro command.
                EVAL "#!lua flags=odd\\nreturn 1" 0 -> -ERR Unexpected flag in script shebang: odd
                """);
        node.engine.restrictions().add(Restrictions.Kind.READ_ONLY, () -> true, () -> "READONLY no");
        lua.expect("""
                return redis.call('exists', 'k') --> 0
                return redis.call('del', 'k') --> -READONLY no
                """);
    }

    @Test
    void aScriptHasItsCallersRights() {
        node.expect("""
                ACL SETUSER bob on nopass +eval +get ~mine
                AUTH bob x
                """);
        lua.expect("""
                return {redis.acl_check_cmd('get', 'mine'), redis.acl_check_cmd('get', 'yours')} --> [1, nil]
                return redis.call('get', 'mine') --> nil
                return redis.call('get', 'yours') --> -ERR ACL failure in script: No permissions to access a key
                """);
    }

    @Test
    void loadedScriptsOutlastEvaluatedOnesUntilTheCacheIsFull() {
        String loaded = node.ask("SCRIPT", "LOAD", "return 'kept'").text();
        IntStream.range(0, 510).forEach(i -> lua.eval("return " + i));
        assertThat(node.info(Section.STATS, "evicted_scripts")).isEqualTo("10");
        node.expect("EVALSHA " + loaded.toUpperCase(Locale.ROOT) + " 0 -> \"kept\"");

        node.expect("EVALSHA short nonsense -> -NOSCRIPT...");

        node.configure("lua-cache-size 1024");
        lua.eval("return 'new'");
        node.expect("EVALSHA " + loaded + " 0 -> -NOSCRIPT No matching script. Please use EVAL.");
    }

    @Test
    void aSlowScriptIsBusyAndCanBeKilledWhateverItLoopsIn() {
        TestClient other = node.connect();
        lua.whileBusy(() -> other.expect("""
                GET k -> -BUSY Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.
                FUNCTION KILL -> -BUSY...
                SCRIPT KILL -> OK
                """));
        addSlowCommand();
        for (String loop : List.of(
                "while true do pcall(function() for i = 1, 1e4 do end end) end",
                "local function f() return f() end f()",
                "::again:: goto again",
                "repeat until false",
                "for _ in math.abs, 1 do end",
                "('a'):rep(40):find(('a*'):rep(40) .. 'b')")) {
            assertThat(lua.eval("redis.call('slow'); " + loop))
                    .isEqualTo("-ERR Script killed by user with SCRIPT KILL...");
            other.expect("SCRIPT KILL -> -NOTBUSY...");
        }
    }

    @Test
    void aFewOperationsOnALongStringLetAKillThrough() {
        TestClient other = node.connect();
        lua.whileBusy(() -> other.call("SCRIPT KILL"));
        addSlowCommand();
        for (String operation : List.of(
                "x = s + 1",
                "x = -s",
                "x = s ^ 2",
                "x = s == x",
                "x = t[s]",
                "t[s] = 1",
                "for i = s, 0 do end",
                "tonumber(s)",
                "math.max(1, s)",
                "table.sort({s, s})",
                "collectgarbage('count')")) {
            String script = "local s, t, x = ('1'):rep(1e5), {} redis.call('slow') for i = 1, 2 do %s end";
            assertThat(lua.eval(script.formatted(operation)))
                    .as(operation)
                    .isEqualTo("-ERR Script killed by user with SCRIPT KILL...");
        }
    }

    @Test
    void aScriptThatHasWrittenCannotBeKilledAndItsClockStandsStill() {
        TestClient other = node.connect();
        List<String> answers = new ArrayList<>();
        lua.whileBusy(() -> answers.add(other.call("SCRIPT KILL")));
        addSlowCommand();
        lua.expect(
                "redis.call('set', 'k', 1, 'px', 9) redis.call('slow') for i = 1, 1e4 do end return redis.call('pttl', 'k') --> 9");
        assertThat(answers).singleElement().asString().startsWith("-UNKILLABLE");
    }

    private void addSlowCommand() {
        node.engine.table().add(Group.SERVER, List.of(Command.of("SLOW").handler(call -> {
            node.elapse(5000);
            call.reply().ok();
        })));
    }
}
