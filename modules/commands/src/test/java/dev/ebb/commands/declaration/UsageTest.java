package dev.ebb.commands.declaration;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            DBSIZE; 1
            GET key; 2
            MSET key value [key value ...]; -3
            OBJECT|FREQ key; 3
            LMOVE from to <LEFT | RIGHT> <LEFT | RIGHT>; 5
            X key [A [B b]] <C c | D <E | F f> g [h]> last; -5
            """)
    void arityFollowsFromTheSyntax(String usage, int arity) {
        assertThat(Usage.parse(usage).arity()).isEqualTo(arity);
    }
}
