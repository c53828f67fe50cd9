package dev.ebb.commands.strings;

import dev.ebb.base.bytes.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A longest common subsequence, from the textbook table of the answers for all pairs of prefixes.
 *
 * <p>Along a row of that table the answer stays or grows by one, so a row is held as a bit for each cell, which is
 * clear where it grows. One long addition then makes a row from the one before (Crochemore and others, "A fast and
 * practical bit-vector algorithm for the longest common subsequence problem", 2001).
 */
final class CommonSubsequence {
    /** Bytes of the subsequence that are next to each other in both strings. */
    record Run(int startInOne, int startInOther, int length) {}

    private final Slice one;
    private final Slice other;
    private final int rowWords;
    private final long[] rows;

    CommonSubsequence(Slice one, Slice other) {
        this.one = one;
        this.other = other;
        rowWords = (other.length() + Long.SIZE - 1) / Long.SIZE;
        rows = new long[Math.multiplyExact(one.length() + 1, rowWords)];
        Arrays.fill(rows, 0, rowWords, -1);
        long[][] places = placesOfBytes();
        for (int i = 1; i <= one.length(); i++) {
            fillRow(i, places[one.unsignedAt(i - 1)]);
        }
    }

    static long tableCells(Slice one, Slice other) {
        return (one.length() + 1L) * (other.length() + 1L);
    }

    int length() {
        int length = 0;
        for (int at = rows.length - rowWords; at < rows.length; at++) {
            length += Long.bitCount(~rows[at]);
        }
        return length;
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
            } else if (growsAt(i, j)) {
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

    private boolean growsAt(int i, int j) {
        return (rows[i * rowWords + (j - 1) / Long.SIZE] & (1L << (j - 1))) == 0;
    }

    /** For each byte that the one string has, a bit for each place where the other has it. */
    private long[][] placesOfBytes() {
        long[][] places = new long[1 << Byte.SIZE][];
        for (int i = 0; i < one.length(); i++) {
            if (places[one.unsignedAt(i)] == null) {
                places[one.unsignedAt(i)] = new long[rowWords];
            }
        }
        for (int j = 0; j < other.length(); j++) {
            if (places[other.unsignedAt(j)] != null) {
                places[other.unsignedAt(j)][j / Long.SIZE] |= 1L << j;
            }
        }
        return places;
    }

    /** Adds the matched cells to the row above, as one long number whose carry runs from word to word. */
    private void fillRow(int i, long[] matches) {
        long carry = 0;
        for (int word = 0; word < rowWords; word++) {
            long above = rows[(i - 1) * rowWords + word];
            long matched = above & matches[word];
            long sum = above + matched + carry;
            carry = (matched | (above & ~sum)) >>> (Long.SIZE - 1);
            rows[i * rowWords + word] = sum | (above & ~matched);
        }
    }
}
