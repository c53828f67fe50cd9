package dev.ebb.commands.declaration;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.resp.Request;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Where some of a command's keys are among its words, and what it does to them. */
public record Keys(Place place, Set<KeyUse> uses) {
    /** Finds the positions of keys in a request of the right arity. Those of a malformed one may be left out. */
    public interface Place {
        IntStream in(Request request);
    }

    /** @param last counts from the end when negative */
    public record Range(int first, int last, int step) implements Place {
        @Override
        public IntStream in(Request request) {
            int end = lastIn(request);
            return IntStream.iterate(first, index -> index <= end, index -> index + step);
        }

        public int lastIn(Request request) {
            return last < 0 ? request.size() + last : Math.min(last, request.size() - 1);
        }
    }

    /** As many keys as the word before them says. */
    public record Counted(int countIndex, int step) implements Place {
        @Override
        public IntStream in(Request request) {
            long count = countIndex < request.size() ? Numbers.parseOrMin(request.get(countIndex)) : 0;
            return count <= 0 || count > (request.size() - countIndex - 1) / step
                    ? IntStream.empty()
                    : new Range(countIndex + 1, countIndex + (int) count * step, step).in(request);
        }
    }

    public static Keys at(int index, KeyUse... uses) {
        return range(index, index, 1, uses);
    }

    /** Every word from the index on. */
    public static Keys from(int index, KeyUse... uses) {
        return range(index, -1, 1, uses);
    }

    public static Keys range(int first, int last, int step, KeyUse... uses) {
        return found(new Range(first, last, step), uses);
    }

    public static Keys countedAt(int countIndex, KeyUse... uses) {
        return found(new Counted(countIndex, 1), uses);
    }

    public static Keys found(Place place, KeyUse... uses) {
        return new Keys(place, Collections.unmodifiableSet(EnumSet.copyOf(List.of(uses))));
    }
}
