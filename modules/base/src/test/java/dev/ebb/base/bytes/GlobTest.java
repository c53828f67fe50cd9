package dev.ebb.base.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.seeds.Seeds;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        h?llo      | hello    | hllo
        h*llo      | hllo     | hell
        *:lock:*   | a:lock:  | a:lock
        h[ae]llo   | hallo    | hillo
        h[^e]llo   | hallo    | hello
        [c-a]      | b        | d
        [\\]]      | ]        | \\
        \\*        | *        | a
        a\\        | a\\      | a
        [ab        | b        | [ab
        a??        | aé       | ab
        *[bc]      | aab      | aaa
        *\\?       | aa?      | aab
        key        | key      | KEY
        """)
    void aPatternTellsTwoTextsApart(String pattern, String match, String other) {
        Glob glob = Glob.of(Slice.of(pattern));
        assertThat(glob.matches(Slice.of(match))).isTrue();
        assertThat(glob.matches(Slice.of(other))).isFalse();
    }

    @Test
    void letterCaseCanBeIgnored() {
        assertThat(Glob.ignoringCase(Slice.of("*Y")).matches(Slice.of("maxmemory")))
                .isTrue();
        assertThat(Glob.ignoringCase(Slice.of("MAX[L-N]*")).matches(Slice.of("maxmemory")))
                .isTrue();
    }

    @Test
    void starsAgreeWithRegularExpressions() {
        SplittableRandom random = Seeds.random();
        for (int i = 0; i < 5000; i++) {
            String pattern = word(random, "ab*?");
            String text = word(random, "ab") + word(random, "abc") + word(random, "ab");
            assertThat(Glob.of(Slice.of(pattern)).matches(Slice.of(text)))
                    .as("%s on %s", pattern, text)
                    .isEqualTo(text.matches(pattern.replace('?', '.').replace("*", ".*")));
        }
    }

    @Test
    void manyStarsTakeNeitherExponentialTimeNorStack() {
        Glob glob = Glob.of(Slice.of("a*".repeat(50_000) + "b"));
        assertThat(glob.matches(Slice.of("a".repeat(100_000)))).isFalse();
        assertThat(glob.matches(Slice.of("a".repeat(100_000) + "b"))).isTrue();
    }

    private static String word(SplittableRandom random, String letters) {
        return random.ints(random.nextInt(8), 0, letters.length())
                .mapToObj(at -> letters.substring(at, at + 1))
                .collect(Collectors.joining());
    }
}
