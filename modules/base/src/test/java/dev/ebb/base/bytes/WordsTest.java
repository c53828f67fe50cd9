package dev.ebb.base.bytes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.base.seeds.Seeds;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WordsTest {
    @Test
    void anyWhiteSpaceSeparatesWords() {
        assertThat(Words.split(" set\tké  a\\n \r\n")).containsExactly("set", "ké", "a\\n");
        assertThat(Words.split(" \r")).isEmpty();
    }

    @Test
    void doubleQuotesKnowEscapesAndSingleQuotesOnlyTheirOwn() {
        assertThat(Words.split("\"a b\\n\\x41\\xZ\\\"\" \"\" pre\"fix\"")).containsExactly("a b\nAxZ\"", "", "prefix");
        assertThat(Words.split("'it\\'s \\n \"'")).containsExactly("it's \\n \"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"open", "'open", "\"a\"b", "\"a\\\"", "\"a\\", "\"\\x4"})
    void unbalancedQuotesAreRefused(String line) {
        assertThatThrownBy(() -> Words.split(line)).hasMessage("unbalanced quotes");
    }

    @Test
    void anyBytesAreQuotedAsPrintableTextThatSplitsBack() {
        SplittableRandom random = Seeds.random();
        for (int i = 0; i < 3000; i++) {
            byte[] bytes = new byte[random.nextInt(5)];
            random.nextBytes(bytes);
            String quoted = Words.quoteIfNeeded(Slice.of(bytes));
            assertThat(quoted).matches("[ -~]+");
            assertThat(Words.split(Slice.of(quoted))).containsExactly(Slice.of(bytes));
        }
    }
}
