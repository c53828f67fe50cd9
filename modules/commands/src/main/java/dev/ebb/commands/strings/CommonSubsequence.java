package dev.ebb.commands.strings;

import dev.ebb.base.bytes.Slice;
import java.util.ArrayList;
import java.util.List;

/** A longest common subsequence, from the textbook table of the answers for all pairs of prefixes. */
final class CommonSubsequence {
    /** Bytes of the subsequence that are next to each other in both strings. */
    record Run(int startInOne, int startInOther, int length) {}

    private final Slice one;
    private final Slice other;
    private final int[] table;

    CommonSubsequence(Slice one, Slice other) {
        this.one = one;
        this.other = other;
        table = new int[Math.toIntExact(tableCells(one, other))];
        for (int i = 1; i <= one.length(); i++) {
            for (int j = 1; j <= other.length(); j++) {
                table[cell(i, j)] = endAlike(i, j) ? best(i - 1, j - 1) + 1 : Math.max(best(i - 1, j), best(i, j - 1));
            }
        }
    }

    static long tableCells(Slice one, Slice other) {
        return (one.length() + 1L) * (other.length() + 1L);
    }

    int length() {
        return best(one.length(), other.length());
    }

    /** The last run comes first. */
    List<Run> runs() {
        List<Run> runs = new ArrayList<>();
        int i = one.length();
        int j = other.length();
        while (i > 0 && j > 0) {
            int end = i;
            while (i > 0 && j > 0 && endAlike(i, j)) {
                i--;
                j--;
            }
            if (i < end) {
                runs.add(new Run(i, j, end - i));
            } else if (best(i - 1, j) > best(i, j - 1)) {
                i--;
            } else {
                j--;
            }
        }
        return runs;
    }

    Slice bytes() {
        byte[] bytes = new byte[length()];
        int at = bytes.length;
        for (Run run : runs()) {
            at -= run.length;
            one.part(run.startInOne, run.length).copyTo(bytes, at);
        }
        return Slice.of(bytes);
    }

    private boolean endAlike(int i, int j) {
        return one.byteAt(i - 1) == other.byteAt(j - 1);
    }

    private int best(int i, int j) {
        return table[cell(i, j)];
    }

    private int cell(int i, int j) {
        return i * (other.length() + 1) + j;
    }
}
