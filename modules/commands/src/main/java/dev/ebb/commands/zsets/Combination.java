package dev.ebb.commands.zsets;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.options.Memberships;
import dev.ebb.keyspace.index.DistinctNames;
import dev.ebb.keyspace.zsets.ScoreVisitor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Predicate;
import org.agrona.collections.MutableLong;

/** Union, intersection and difference with scores. */
enum Combination {
    UNION {
        @Override
        void visit(List<Operand> operands, Aggregate aggregate, DistinctNames names, ScoreVisitor visitor) {
            Totals totals = new Totals(aggregate);
            for (Operand operand : smallestFirst(operands)) {
                operand.visit((name, score) -> {
                    totals.add(names.add(name), Aggregate.orZero(aggregate.weigh(score, operand)));
                    return true;
                });
            }
            List<Slice> all = names.all();
            int number = 0;
            while (number < all.size() && visitor.visit(all.get(number), totals.scores[number])) {
                number++;
            }
        }
    },
    INTERSECTION {
        @Override
        void visit(List<Operand> operands, Aggregate aggregate, DistinctNames names, ScoreVisitor visitor) {
            List<Operand> sorted = smallestFirst(operands);
            Operand smallest = sorted.get(0);
            List<Operand> others = sorted.subList(1, sorted.size());
            smallest.visit((name, score) -> {
                double combined = Aggregate.orZero(aggregate.weigh(score, smallest));
                for (Operand other : others) {
                    double otherScore = other.isSameSetAs(smallest) ? score : other.score(name);
                    if (Double.isNaN(otherScore)) {
                        return true;
                    }
                    combined = aggregate.combine(combined, aggregate.weigh(otherScore, other));
                }
                return visitor.visit(name, combined);
            });
        }
    },
    DIFFERENCE {
        @Override
        void visit(List<Operand> operands, Aggregate aggregate, DistinctNames names, ScoreVisitor visitor) {
            Operand first = operands.get(0);
            // Smaller sets are read once, so that many of them don't each cost a look-up for every member.
            long size = first.size();
            List<Predicate<Slice>> larger = new ArrayList<>();
            for (Operand other : operands.subList(1, operands.size())) {
                if (other.isSameSetAs(first)) {
                    return;
                } else if (other.size() >= size / 2) {
                    larger.add(other.membership());
                } else {
                    other.visit((name, score) -> {
                        names.add(name);
                        return true;
                    });
                }
            }
            first.visit((name, score) ->
                    names.contains(name) || Memberships.isInAny(name, larger) || visitor.visit(name, score));
        }
    };

    /** The scores of a union so far, by the numbers of their names. */
    private static final class Totals {
        private final Aggregate aggregate;
        private double[] scores = new double[16];
        private int count;

        Totals(Aggregate aggregate) {
            this.aggregate = aggregate;
        }

        void add(int number, double score) {
            if (number < count) {
                scores[number] = aggregate.combine(scores[number], score);
                return;
            }
            if (count == scores.length) {
                scores = Arrays.copyOf(scores, 2 * count);
            }
            scores[count++] = score;
        }
    }

    /**
     * Shows each member of the result once, in no particular order. A union shows copies, which may be kept.
     *
     * @param names empty, for the combination to work in
     */
    abstract void visit(List<Operand> operands, Aggregate aggregate, DistinctNames names, ScoreVisitor visitor);

    /** The size of the intersection, up to a limit. Scores don't matter, so a set that is named again is left out. */
    static long countShared(List<Operand> operands, long limit) {
        List<Operand> sorted = smallestFirst(List.copyOf(new LinkedHashSet<>(operands)));
        Operand smallest = sorted.get(0);
        if (sorted.size() == 1) {
            return Math.min(limit, smallest.size());
        }
        List<Predicate<Slice>> others = new ArrayList<>();
        sorted.subList(1, sorted.size()).forEach(other -> others.add(other.membership()));
        MutableLong count = new MutableLong();
        smallest.visit((name, score) -> !Memberships.isInAll(name, others) || count.incrementAndGet() < limit);
        return count.get();
    }

    /** Redis adds scores in this order too, and the order decides how a sum is rounded. */
    private static List<Operand> smallestFirst(List<Operand> operands) {
        List<Operand> sorted = new ArrayList<>(operands);
        sorted.sort(Comparator.comparingLong(Operand::size));
        return sorted;
    }
}
