package dev.ebb.commands.strings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.seeds.Seeds;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class CommonSubsequenceTest {
    private final SplittableRandom random = Seeds.random();

    @Test
    void itFindsTheSubsequenceThatTheTextbookTableGives() {
        for (int round = 0; round < 100; round++) {
            String one = text();
            String other = text();
            assertThat(new CommonSubsequence(Slice.of(one), Slice.of(other)).bytes())
                    .hasToString(textbook(one, other));
        }
    }

    private String text() {
        StringBuilder text = new StringBuilder();
        random.ints(random.nextInt(200), 'a', random.nextInt('b', 'z')).forEach(text::appendCodePoint);
        return text.toString();
    }

    private static String textbook(String one, String other) {
        int[][] best = new int[one.length() + 1][other.length() + 1];
        for (int i = 1; i <= one.length(); i++) {
            for (int j = 1; j <= other.length(); j++) {
                best[i][j] = one.charAt(i - 1) == other.charAt(j - 1)
                        ? best[i - 1][j - 1] + 1
                        : Math.max(best[i - 1][j], best[i][j - 1]);
            }
        }
        StringBuilder common = new StringBuilder();
        for (int i = one.length(), j = other.length(); i > 0 && j > 0; ) {
            if (one.charAt(i - 1) == other.charAt(j - 1)) {
                common.append(one.charAt(--i));
                j--;
            } else if (best[i - 1][j] > best[i][j - 1]) {
                i--;
            } else {
                j--;
            }
        }
        return common.reverse().toString();
    }
}
