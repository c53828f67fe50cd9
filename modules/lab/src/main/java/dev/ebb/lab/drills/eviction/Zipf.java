package dev.ebb.lab.drills.eviction;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Draws ranks from a Zipf distribution: rank r, counted from 0, has the weight 1 / (r + 1)^exponent. */
final class Zipf {
    private final double[] cumulative;
    private final SplittableRandom random;

    Zipf(int ranks, double exponent, long seed) {
        cumulative = IntStream.rangeClosed(1, ranks)
                .mapToDouble(rank -> Math.pow(rank, -exponent))
                .toArray();
        Arrays.parallelPrefix(cumulative, Double::sum);
        random = new SplittableRandom(seed);
    }

    int next() {
        int found = Arrays.binarySearch(cumulative, random.nextDouble(cumulative[cumulative.length - 1]));
        return found < 0 ? -found - 1 : found;
    }
}
