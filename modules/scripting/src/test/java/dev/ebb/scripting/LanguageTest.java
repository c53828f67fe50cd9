package dev.ebb.scripting;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.luaj.vm2.LuaString;

/** The expected replies are Redis's. */
class LanguageTest {
    @RegisterExtension
    final ScriptNode lua = new ScriptNode();

    @Test
    void numbersKeepTheDigitsThatTheyKeepInRedis() {
        lua.expect("""
                return 'at:' .. 1798218000.123 --> "at:1798218000.123"
                return tostring(8589934592000001) --> "8.589934592e+15"
                return redis.call('echo', 8589934592000001) --> "8589934592000001"
                return table.concat({1/3, 2^0.5, 1e100, 1e-5}, ' ') --> "0.33333333333333 1.4142135623731 1e+100 1e-05"
                local text = '12039611435714932082' return {tostring(text + 1), text} --> ["1.2039611435715e+19", "12039611435714932082"]
                return string.format('%d %.17g %5.2f %x %e', 1798218000123, 0.1, 3.14159, 255, 12345.678) --> "1798218000123 0.10000000000000001  3.14 ff 1.234568e+04"
                return {tonumber(' 12 '), tonumber('1e2'), tonumber('z', 36), tonumber('1 2') or 'no'} --> [12, 100, 35, "no"]
                """);
    }

    @Test
    void operatorsCoerceStringsAndAskMetamethods() {
        lua.expect("""
                local a, b = 7, '2' return {a + b, a - b, a * b, a / b * 2, -a % b, a ^ b, -b} --> [9, 5, 14, 7, 1, 49, -2]
                local a = 2147483647 return {a + 1, -a - 2, a * 4} --> [2147483648, -2147483649, 8589934588]
                local zero = 0 local nan = zero / zero return {nan == nan, nan < 1, nan >= 1, nan ~= nan} --> [nil, nil, nil, 1]
                local a = 1 return {a + 1 == 2, a + 1 == '2', a + 1 <= 2, a + 1 < 2} --> [1, nil, 1, nil]
                local o = setmetatable({}, {__sub = function(a, b) return type(a) .. type(b) end}) return {'1' - o, o - 1} --> ["stringtable", "tablenumber"]
                local o = setmetatable({}, {__concat = function(a, b) return type(b) end}) return 1 .. 2 .. o .. 3 --> "12number"
                local o, a = setmetatable({}, {__concat = type}) return a .. 'x' .. o --> -ERR user_script:1: attempt to concatenate local 'a' (a nil value)
                local t = setmetatable({}, {__index = function(_, k) return k * 2 end}) local i = 2 return t[i + 1] --> 6
                local a = 1 a = a + 1 return a.b --> -ERR user_script:1: attempt to index local 'a' (a number value)
                local t = {} for i = 1, 0, -0.5 do t[#t + 1] = i * 2 end return t --> [2, 1, 0]
                local n = 0 for i = '1', ' 0x3 ' do n = n + i end return n --> 6
                for i = 1, 'x' do end --> -ERR user_script:1: 'for' limit must be a number
                """);
    }

    @Test
    void variablesAndListsOfValuesOutliveTheCallsThatMadeThem() {
        lua.expect("""
                local t = {} for i = 1, 3 do local n = i * 2 t[i] = function() n = n + 1 return n end end return {t[1](), t[3](), t[1]()} --> [3, 7, 4]
                local n = 1 local function add() n = n + 1 end n = n * 5 add() return n + 1 --> 7
                local f pcall(function() local n = 2 n = n + 1 f = function() return n end error() end) return f() --> 3
                local function g(f, x) return f() + x end local function h(n) n = n + 1 return g(function() return n end, 9) end return h(1) --> 11
                local function f(...) return 1, 2, ... end return {f(f(3))} --> [1, 2, 1, 2, 3]
                local function f(a, b) local c return {a, b == nil, c == nil} end f(1, 2) return f(5) --> [5, 1, 1]
                """);
        assertThat(lua.eval("local t = {" + "7,".repeat(26_000) + "8} return {#t, t[26001]}"))
                .isEqualTo("[26001, 8]");
    }

    @Test
    void aConstructedListReachesItsLastItemPastAnyNil() {
        lua.expect("""
                return {#{1, nil, 3}, #{nil, nil, 3}, #{1, 2, 3, nil, 5, 6}, #{1, nil}} --> [3, 3, 6, 1]
                local t = {pcall(function() return nil, 'why' end)} return (select(3, unpack(t))) --> "why"
                local function f(...) return #arg end return f(1, nil, 3) --> 3
                local t = {1, nil, 3} table.insert(t, 4) t[#t + 1] = 5 return {#t, t[4], t[5]} --> [5, 4, 5]
                local t = {1, nil, 3} t[3] = nil return #t --> 1
                """);
    }

    @Test
    void aConstructorKeepsANumberedFieldBesideManyItems() {
        assertThat(lua.eval("local t = {[60] = 'x', " + "1,".repeat(50) + "} return {t[60], #t}"))
                .isEqualTo("[\"x\", 50]");
    }

    @Test
    void aWeakTableCanBeEmptiedDuringATraversal() {
        lua.expect("""
                local n, keys = 0, {} for _, mode in ipairs{'k', 'v', 'kv'} do local t = setmetatable({}, {__mode = mode}) \
                for i = 1, 100 do keys[i] = keys[i] or {} t[keys[i]] = i t['k' .. i] = keys[i] end \
                for k in pairs(t) do t[k] = nil n = n + 1 end end return n --> 600
                """);
    }

    @Test
    void theLevelOfAnErrorCountsBuiltInFunctions() {
        lua.expect("""
                return {pcall(error, 'x')} --> [nil, "x"]
                return {pcall(function() error('x', 2) end)} --> [nil, "x"]
                return {pcall(function() error('x', 3) end)} --> [nil, "user_script:1: x"]
                pcall(error) error('x') --> -ERR user_script:1: x
                """);
    }

    @Test
    void aLongKeyIsTheSameKeyWhateverMadeIt() {
        lua.expect("""
                local k = ('k'):rep(40) local t = {[k] = 1} return {t[k:sub(2) .. 'k'], t[redis.call('echo', k)], t[(k .. '!'):match('%a+')], rawget(t, k:upper():lower())} --> [1, 1, 1, 1]
                local k = ('k'):rep(40) local t = {[k] = 2} return {cjson.decode(cjson.encode(t))[k], cmsgpack.unpack(cmsgpack.pack(t))[k]} --> [2, 2]
                local k = ('k'):rep(40) redis.call('hset', 'h', k, 3) redis.setresp(3) return redis.call('hgetall', 'h').map[k] --> "3"
                local n, t = 0, {1, a = 2, [('k'):rep(40)] = 4} for k, v in pairs(t) do n = n + v t[k] = nil end return {n, next(t) == nil} --> [7, 1]
                """);
    }

    @Test
    void stringsAreBytesWithMethods() {
        lua.expect("""
                local s = 'abc' return {s:upper(), s:sub(-2), s.err == nil, s} --> ["ABC", "bc", 1, "abc"]
                local s = 'abc' return (function() return {s.len ~= nil, s:len(), s} end)() --> [1, 3, "abc"]
                return {('\\233a'):upper():byte(1, -1)} --> [233, 65]
                local high, low = '\\200', 'a' return {low < high, high < 'z', 'z' < high, low} --> [1, nil, 1, "a"]
                return string.format('%5s|%-3s|%05d|%.2s', 'a', 'b', -42, 'xyz') --> "    a|b  |-0042|xy"
                """);
        assertThat(LuaString.s_metatable).as("LuaJ's static metatable").isNull();
    }

    @Test
    void patternsMatchAsInLua51() {
        lua.expect("""
                local t = {} for w in ('a,,b'):gmatch('[^,]*') do t[#t + 1] = w end return t --> ["a", "", "", "b", ""]
                return {('abc'):gsub('', '-')} --> ["-a-b-c-", 4]
                return {('k=v'):gsub('(%w)=(%w)', '%2=%1')} --> ["v=k", 1]
                return {('ab'):gsub('%w', {a = 1.5})} --> ["1.5b", 2]
                return {('abc'):find('()b()')} --> [2, 2, 2, 3]
                return {('f(a(b))x'):match('%b()'), (' a '):match('^%s*(.-)%s*$'), ('1 up'):match('%f[%a]%a+')} --> ["(a(b))", "a", "up"]
                return ('a'):find('[a') --> -ERR user_script:1: malformed pattern (missing ']')
                """);
    }

    @Test
    void errorsNameTheirLineAndVariable() {
        lua.expect("""
                local a = {} return a.b.c --> -ERR user_script:1: attempt to index field 'b' (a nil value)
                local a return 'x' .. a --> -ERR user_script:1: attempt to concatenate local 'a' (a nil value)
                return 1 < '2' --> -ERR user_script:1: attempt to compare number with string
                return string.rep() --> -ERR user_script:1: bad argument #1 to 'rep' (string expected, got no value)
                error({err = 'MINE why'}) --> -MINE why
                return {pcall(error, 'plain', 0)} --> [nil, "plain"]
                """);
        assertThat(lua.node.ask("EVAL", "\nreturn redis.call('nope')", "0").text())
                .startsWith("ERR Unknown Redis command called from script script: ")
                .endsWith(", on @user_script:2.");
    }

    @Test
    void theStandardFunctionsAreThoseOfLua51() {
        lua.expect("""
                local t = {3, 1, 2} table.sort(t) table.insert(t, 1, 9) table.remove(t) return {table.getn(t), unpack(t)} --> [3, 9, 1, 2]
                return {loadstring('return 1 + 1')(), math.log10(1000), select(-1, 1, 5)} --> [2, 3, 5]
                local function f(n) if n == 0 then return 'done' end return f(n - 1) end return f(5000) --> "done"
                """);
    }

    @Test
    void aFunctionWithVarargsHasThemInArgUnlessItUsesTheDots() {
        lua.expect("""
                local function f(a, ...) return {arg.n, arg[1], arg[3]} end return f(6, 7, nil, 9) --> [3, 7, 9]
                local t = {} function t:f(...) return arg.n end return t:f() --> 0
                local function f(...) local kind = type(arg) return {kind, ...} end return f(1) --> ["nil", 1]
                local function f(...) return function() return arg[2] end end return f(7, 8)() --> 8
                local arg = 5 local function f(...) return arg.n end return {f(1), arg} --> [1, 5]
                local function f(...) local a, b while arg.n > 0 do arg.n = arg.n - 1 end return arg.n end return f(1, 2) --> 0
                local function f(... --[[ ) ]] ) return arg.n end return {f(1), 'function(...)', [=[function(...)]=]} --> [1, "function(...)", "function(...)"]
                local quote = '\\'"' return (function(...) return arg.n end)(quote, ...) --> 1
                return arg --> -ERR user_script:1: Script attempted to access nonexistent global variable 'arg'
                """);
    }

    @Test
    void osClockCountsSeconds() {
        lua.expect("return os.clock() --> 0");
        lua.node.advance(1500);
        lua.expect("return tostring(os.clock()) --> \"1.5\"");
    }

    @Test
    void cjsonCanKeepEmptyArraysAndWriteInvalidNumbersAsNull() {
        lua.expect("""
                return cjson.encode(cjson.decode('[[],{}]')) --> "[{},{}]"
                return cjson.decode_array_with_array_mt(true) --> 1
                return cjson.encode(cjson.decode('[[],{}]')) --> "[[],{}]"
                local t = cjson.decode('[5]') t.x = 1 return cjson.encode(t) --> "[5]"
                getmetatable(cjson.decode('[]')).x = 1 --> -ERR user_script:1: Attempt to modify a readonly table
                return {cjson.encode_invalid_numbers('null'), cjson.encode({1/0, 1})} --> ["null", "[null,1]"]
                cjson.encode_invalid_numbers(false) return cjson.encode(1/0) --> -ERR user_script:1: Cannot serialise number: must not be NaN or Inf
                """);
    }

    @Test
    void cmsgpackResumesAtAnOffsetAndTrustsNoDeclaredLength() {
        lua.expect("""
                return {cmsgpack.unpack_one(cmsgpack.pack(1, 'ab', 3), 1)} --> [4, "ab"]
                return {cmsgpack.unpack_limit(('?' .. cmsgpack.pack(1, '', 3)):sub(2), 5, 1)} --> [-1, "", 3]
                return {cmsgpack.unpack_limit(cmsgpack.pack(1, 2), 0)} --> [1, 2]
                local long = ('x'):rep(70000) return cmsgpack.unpack(cmsgpack.pack({long, 0.1}))[1] == long --> 1
                return cmsgpack.unpack('\\219\\127\\255\\255\\255') --> -ERR user_script:1: Missing bytes in input.
                return cmsgpack.unpack('\\203\\1') --> -ERR user_script:1: Missing bytes in input.
                return cmsgpack.unpack('\\193') --> -ERR user_script:1: Bad data format in input.
                return cmsgpack.unpack('\\196\\1a') --> -ERR user_script:1: Bad data format in input.
                """);
    }

    @Test
    void theCodecsRoundTripAndRefuseBadInput() {
        lua.expect("""
                return cjson.encode({1, {a = true}, {}, cjson.null, 1798218000123}) == '[1,{"a":true},{},null,1798218000123]' --> 1
                return cjson.decode(cjson.encode({'\\200/\\1'}))[1] == '\\200/\\1' --> 1
                return #cjson.decode('"\\\\ud83d\\\\ude00"') --> 4
                return cjson.decode('[1,') --> -ERR user_script:1: Expected value but found T_END at character 4
                return cjson.encode({[1] = 1, [100] = 2}) --> -ERR user_script:1: Cannot serialise table: excessively sparse array
                return cmsgpack.pack(-129, {a = 1}) == '\\209\\255\\127\\129\\161a\\1' --> 1
                return {cmsgpack.unpack(cmsgpack.pack(-200, 2^40, 'a', {1, {2}}))} --> [-200, 1099511627776, "a", [1, [2]]]
                return cmsgpack.unpack('\\221\\255\\255\\255\\255') --> -ERR user_script:1: Missing bytes in input.
                return {struct.unpack('dLc0', struct.pack('dLc0', 2, 3, 'abc'))} --> [2, "abc", 20]
                return {bit.band(0xff, -1), bit.tohex(-1), bit.lshift(1, 31), bit.tobit(2^40 + 5)} --> [255, "ffffffff", -2147483648, 5]
                """);
    }
}
