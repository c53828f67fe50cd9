package dev.ebb.server.config;

import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Guesses what a misspelt name was meant to be. */
final class Spelling {
    /** A longer word is cut to this length, which bounds the work. No directive's name comes near it. */
    private static final int MAX_LETTERS = 64;

    private Spelling() {}

    static String nearest(String typed, Stream<String> names) {
        String word = typed.substring(0, Math.min(typed.length(), MAX_LETTERS)).toLowerCase(Locale.ROOT);
        return names.min(Comparator.comparingInt(name -> edits(word, name))).orElseThrow();
    }

    /** Levenshtein's distance, a row at a time. */
    private static int edits(String from, String to) {
        int[] above = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int[] row = new int[above.length];
            row[0] = i + 1;
            for (int j = 0; j < to.length(); j++) {
                row[j + 1] = Math.min(
                        above[j] + (from.charAt(i) == to.charAt(j) ? 0 : 1), 1 + Math.min(above[j + 1], row[j]));
            }
            above = row;
        }
        return above[to.length()];
    }
}
