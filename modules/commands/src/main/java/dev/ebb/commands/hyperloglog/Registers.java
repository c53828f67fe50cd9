package dev.ebb.commands.hyperloglog;

import java.util.Arrays;

/**
 * The 16,384 registers of HyperLogLog (Flajolet and others, 2007), unpacked. An element's hash picks a register and a
 * rank, which is higher the rarer the hash, and a register keeps the highest rank that it has seen.
 */
final class Registers {
    static final int COUNT = 1 << 14;

    private static final int INDEX_BITS = Integer.numberOfTrailingZeros(COUNT);
    private static final int RANK_BITS = Long.SIZE - INDEX_BITS;
    private static final double ALPHA = 0.5 / Math.log(2);

    private final byte[] ranks = new byte[COUNT];

    static int indexOf(long hash) {
        return (int) hash & (COUNT - 1);
    }

    static int rankOf(long hash) {
        return 1 + Math.min(RANK_BITS, Long.numberOfTrailingZeros(hash >>> INDEX_BITS));
    }

    Registers clear() {
        Arrays.fill(ranks, (byte) 0);
        return this;
    }

    int get(int index) {
        return ranks[index];
    }

    void raise(int index, int rank) {
        ranks[index] = (byte) Math.max(ranks[index], rank);
    }

    /** The improved estimator of Ertl, "New cardinality estimation algorithms for HyperLogLog sketches" (2017). */
    long estimate() {
        int[] histogram = new int[Long.SIZE];
        for (byte rank : ranks) {
            histogram[rank]++;
        }
        double sum = COUNT * tau(1 - (double) histogram[RANK_BITS + 1] / COUNT);
        for (int rank = RANK_BITS; rank > 0; rank--) {
            sum = (sum + histogram[rank]) / 2;
        }
        sum += COUNT * sigma((double) histogram[0] / COUNT);
        return Math.round(ALPHA * COUNT * COUNT / sum);
    }

    /** Corrects for the share of registers that are still empty. */
    private static double sigma(double share) {
        if (share == 1) {
            return Double.POSITIVE_INFINITY;
        }
        double sum = share;
        double power = share;
        double before = -1;
        for (double weight = 1; sum != before; weight *= 2) {
            before = sum;
            power *= power;
            sum += power * weight;
        }
        return sum;
    }

    /** Corrects for saturated registers, given the share of the others. */
    private static double tau(double share) {
        if (share == 0) {
            return 0;
        }
        double sum = 1 - share;
        double root = share;
        double before = -1;
        for (double weight = 0.5; sum != before; weight /= 2) {
            before = sum;
            root = Math.sqrt(root);
            sum -= (1 - root) * (1 - root) * weight;
        }
        return sum / 3;
    }
}
