package dev.ebb.scripting.vm;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

class ScriptTableTest {
    private final ScriptTable table = new ScriptTable();

    @Test
    void keysOfEveryLengthBehaveAsInAMapAndMayBeRemovedDuringATraversal() {
        Random random = new Random(1);
        Map<String, Integer> model = new HashMap<>();
        for (int round = 0; round < 100; round++) {
            for (int i = random.nextInt(200); i > 0; i--) {
                String key = "k".repeat(26 + random.nextInt(10)) + random.nextInt(30);
                assertThat(table.get(Strings.of(key)).optint(0)).isEqualTo(model.getOrDefault(key, 0));
                table.set(Strings.of(key), LuaValue.valueOf(i));
                model.put(key, i);
            }
            Map<String, Integer> expected = Map.copyOf(model);
            Map<String, Integer> visited = new HashMap<>();
            for (Varargs pair = table.next(LuaValue.NIL); !pair.isnil(1); pair = table.next(pair.arg1())) {
                String key = pair.arg1().tojstring();
                assertThat(visited.put(key, pair.toint(2))).isNull();
                if (random.nextBoolean()) {
                    table.set(Strings.of(key), LuaValue.NIL);
                    model.remove(key);
                }
            }
            assertThat(visited).isEqualTo(expected);
        }
    }

    @Test
    void longKeysThatDifferInOnePlaceDoNotShareBuckets() {
        LongKeys keys = new LongKeys();
        for (int i = 0; i < 4096; i++) {
            keys.put(name(i), LuaValue.TRUE);
        }
        assertThat(keys.longestChain()).isLessThan(12);
    }

    @Test
    void removedKeysDoNotPileUp() {
        for (int i = 0; i < 10_000; i++) {
            table.set(name(i), LuaValue.TRUE);
            table.set(name(i - 3), LuaValue.NIL);
        }
        assertThat(table.keys()).containsExactly(name(9997), name(9998), name(9999));
        assertThat(table.longKeyBytes()).isLessThan(1000);
    }

    private static LuaString name(int number) {
        return Strings.of("x".repeat(100) + (10_000_000 + number) + "y".repeat(200));
    }
}
