package dev.ebb.commands.zsets;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.zsets.ScoreVisitor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Union, intersection and difference with scores. */
enum Combination {
    UNION {
        @Override
        void visit(List<Operand> operands, Aggregate aggregate, ScoreVisitor visitor) {
            Map<Slice, Double> scores = new HashMap<>();
            for (Operand operand : smallestFirst(operands)) {
                operand.visit((name, score) -> {
                    scores.merge(name.copy(), Aggregate.orZero(score * operand.weight()), aggregate::combine);
                    return true;
                });
            }
            for (Map.Entry<Slice, Double> member : scores.entrySet()) {
                if (!visitor.visit(member.getKey(), member.getValue())) {
                    return;
                }
            }
        }
    },
    INTERSECTION {
        @Override
        void visit(List<Operand> operands, Aggregate aggregate, ScoreVisitor visitor) {
            List<Operand> sorted = smallestFirst(operands);
            Operand smallest = sorted.get(0);
            List<Operand> others = sorted.subList(1, sorted.size());
            smallest.visit((name, score) -> {
                double combined = Aggregate.orZero(score * smallest.weight());
                for (Operand other : others) {
                    double otherScore = other.score(name);
                    if (Double.isNaN(otherScore)) {
                        return true;
                    }
                    combined = aggregate.combine(combined, otherScore * other.weight());
                }
                return visitor.visit(name, combined);
            });
        }
    },
    DIFFERENCE {
        @Override
        void visit(List<Operand> operands, Aggregate aggregate, ScoreVisitor visitor) {
            Operand first = operands.get(0);
            // Smaller sets are read once, so that many of them don't each cost a look-up for every member.
            long size = first.size();
            Set<Slice> excluded = new HashSet<>();
            List<Operand> larger = new ArrayList<>();
            for (Operand other : operands.subList(1, operands.size())) {
                if (other.size() >= size / 2) {
                    larger.add(other);
                } else {
                    other.visit((name, score) -> {
                        excluded.add(name.copy());
                        return true;
                    });
                }
            }
            first.visit((name, score) -> excluded.contains(name)
                    || larger.stream().anyMatch(other -> !Double.isNaN(other.score(name)))
                    || visitor.visit(name, score));
        }
    };

    /** Shows each member of the result once, in no particular order. */
    abstract void visit(List<Operand> operands, Aggregate aggregate, ScoreVisitor visitor);

    /** Redis adds scores in this order too, and the order decides how a sum is rounded. */
    private static List<Operand> smallestFirst(List<Operand> operands) {
        return operands.stream().sorted(Comparator.comparingLong(Operand::size)).toList();
    }
}
