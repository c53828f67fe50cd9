package dev.ebb.scripting;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SandboxTest {
    private static final String NO_MEMORY = "-OOM the script needs more memory than lua-memory-limit allows";

    @RegisterExtension
    final ScriptNode lua = new ScriptNode();

    @RegisterExtension
    final ScriptNode other = new ScriptNode();

    @Test
    void nothingReachesOutside() {
        for (String name : List.of("io", "luajava", "require", "dofile", "loadfile", "debug", "package", "setfenv")) {
            assertThat(lua.eval("return " + name)).endsWith("nonexistent global variable '" + name + "'");
        }
        lua.expect("return {next(os) == 'clock', next(os, 'clock') == nil} --> [1, 1]");
        lua.expect("return loadstring(string.dump(function() end)) == nil --> 1");
    }

    @Test
    void whatScriptsShareCannotBeChanged() {
        for (String change : List.of(
                "x = 1",
                "_ENV = {}",
                "(function() _ENV = {} end)()",
                "redis.call = nil",
                "rawset(_G, 'x', 1)",
                "table.insert(string, 1)",
                "setmetatable(_G, {})",
                "getmetatable(_G).__index = nil",
                "getmetatable('').__index = {}")) {
            assertThat(lua.eval(change)).as(change).endsWith("Attempt to modify a readonly table");
        }
    }

    @Test
    void twoServersShareNoSetting() {
        lua.expect("cjson.encode_number_precision(2) return cjson.encode(1/3) --> \"0.33\"");
        other.expect("return cjson.encode(1/3) --> \"0.33333333333333\"");
    }

    @Test
    void everyWayToGrowMeetsTheMemoryLimit() {
        lua.node.configure("lua-memory-limit 1mb");
        lua.node.expect("SETRANGE big 2000000 x");
        for (String growth : List.of(
                "local t = {} for i = 1, 1e6 do t[i] = i end",
                "local t = {} for i = 1, 1e6 do t[('k'):rep(40) .. i] = true end",
                "local t for i = 1, 1e6 do t = {t} end",
                "local s = 'x' for i = 1, 24 do s = s .. s end",
                "local f for i = 1, 1e6 do local g = f f = function() return g end end",
                "for i = 1, 1e6 do table.insert(ARGV, 'x') end",
                "pcall(string.rep, 'x', 2^31)",
                "local s = ('x'):rep(2000) s:gsub('.', s)",
                "cjson.decode('[' .. ('{},'):rep(1e5) .. '1]')",
                "local t = {1} for i = 1, 20 do t = {t, t} end return t",
                "local t = {1} for i = 1, 20 do t = {t, t} end cjson.encode(t)",
                "local t = {('x'):rep(100)} for i = 1, 15 do t = {t, t} end cmsgpack.pack(t)",
                "cmsgpack.unpack(('\\144'):rep(1e5))",
                "local function keep(...) return arg end local t for i = 1, 1e6 do t = keep(t) end",
                "redis.call('get', 'big')")) {
            assertThat(lua.eval(growth)).as(growth).isEqualTo(NO_MEMORY);
        }
        lua.expect("for i = 1, 1e4 do local garbage = {('x'):rep(1000)} end return 'fits' --> \"fits\"");
    }

    @Test
    void memoryCountsThoughNoVariableHoldsIt() {
        lua.node.configure("lua-memory-limit 1mb");
        for (String descent : List.of(
                "f(big())",
                "pcall(f, big())",
                "string.gsub('a', 'a', f, 1, big())",
                "xpcall(function() error(big(), 0) end, f)",
                "local t = {1, 2, big()} table.sort(t, function() if t[3] then t[3] = nil f() end end)",
                "local t = {} for i = 1, 2e4 do t[i] = true end for i = 1, 2e4 do t[i] = nil end f()")) {
            String script = "local n = 0 local function big() return ('x'):rep(1e5) end "
                    + "local function f() n = n + 1 if n < 30 then " + descent + " end end f()";
            assertThat(lua.eval(script)).as(descent).isEqualTo(NO_MEMORY);
        }
    }

    @Test
    void depthIsBounded() {
        assertThat(lua.eval("local function f() redis.call('incr', 'n') f() end f()"))
                .endsWith("stack overflow");
        assertThat(lua.eval("local t = {} setmetatable(t, {__call = t}) t()")).endsWith("stack overflow");
        assertThat(lua.eval("cjson.decode(('['):rep(1e4))")).containsAnyOf("too many nested", "stack overflow");
        assertThat(lua.eval("cmsgpack.unpack(('\\145'):rep(1e4))")).contains("stack overflow");
        assertThat(lua.eval("('a'):rep(500):match(('a?'):rep(500))")).endsWith("pattern too complex");
        assertThat(lua.eval("local t = {} t[1] = t return t")).contains("-ERR reached lua stack limit");
    }
}
