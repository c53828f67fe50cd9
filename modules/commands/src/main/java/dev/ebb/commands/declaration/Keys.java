package dev.ebb.commands.declaration;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.resp.Request;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Where some of a command's keys are among its words, and what it does to them. */
public record Keys(Place place, Set<KeyUse> uses) {
    /**
     * Finds the positions of keys in a request of the right arity. Those of a malformed one may be left out. The keys are
     * evenly spaced, so that a shard can route every request without allocating.
     */
    public interface Place {
        int firstIn(Request request);

        /** It is less than the first if there are no keys. */
        int lastIn(Request request);

        default int step() {
            return 1;
        }

        default IntStream in(Request request) {
            int end = lastIn(request);
            return IntStream.iterate(firstIn(request), index -> index <= end, index -> index + step());
        }
    }

    /** @param last counts from the end when negative */
    public record Range(int first, int last, int step) implements Place {
        @Override
        public int firstIn(Request request) {
            return first;
        }

        @Override
        public int lastIn(Request request) {
            return last < 0 ? request.size() + last : Math.min(last, request.size() - 1);
        }
    }

    /** As many keys as the word before them says. */
    public record Counted(int countIndex, int step) implements Place {
        @Override
        public int firstIn(Request request) {
            return countIndex + 1;
        }

        @Override
        public int lastIn(Request request) {
            long count = countIndex < request.size() ? Numbers.parseOrMin(request.get(countIndex)) : 0;
            boolean fits = count > 0 && count <= (request.size() - countIndex - 1) / step;
            return fits ? countIndex + (int) count * step : countIndex;
        }
    }

    /** Keys whose place depends on the options before them. */
    private record Searched(ToIntFunction<Request> first, ToIntFunction<Request> last) implements Place {
        @Override
        public int firstIn(Request request) {
            return first.applyAsInt(request);
        }

        @Override
        public int lastIn(Request request) {
            return last.applyAsInt(request);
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

    public static Keys between(ToIntFunction<Request> first, ToIntFunction<Request> last, KeyUse... uses) {
        return found(new Searched(first, last), uses);
    }

    /** @param index gives 0 for a request that lacks the key */
    public static Keys optional(ToIntFunction<Request> index, KeyUse... uses) {
        return between(request -> Math.max(1, index.applyAsInt(request)), index, uses);
    }

    public static Keys found(Place place, KeyUse... uses) {
        return new Keys(place, Collections.unmodifiableSet(EnumSet.copyOf(List.of(uses))));
    }
}
