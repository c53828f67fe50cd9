package dev.ebb.lab.judge;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The writes that have begun and may yet take effect, by the value and the deadline that they would leave. */
final class OpenWrites {
    private static final Comparator<Write> MOST_URGENT_FIRST =
            Comparator.comparingLong(Write::endUs).thenComparingInt(Write::id);

    private final Map<Integer, Write> byId = new HashMap<>();
    private final Map<String, Map<Long, NavigableSet<Write>>> byValueAndDeadline = new HashMap<>();
    private long visits;

    /**
     * A write whose deadline has passed counts as a delete from then on.
     *
     * @param sinceUs since when it would leave this value
     */
    record Write(int id, String value, long deadlineUs, long sinceUs, long endUs) {
        Write expired() {
            return new Write(id, Operation.MISSING, Operation.NEVER, Math.max(sinceUs, deadlineUs), endUs);
        }
    }

    void add(Write write) {
        byId.put(write.id, write);
        byValueAndDeadline
                .computeIfAbsent(write.value, value -> new HashMap<>())
                .computeIfAbsent(write.deadlineUs, deadline -> new TreeSet<>(MOST_URGENT_FIRST))
                .add(write);
    }

    /** Returns the write, or null if it was not open. */
    @Nullable
    Write remove(int id) {
        Write write = byId.remove(id);
        if (write != null) {
            byValueAndDeadline.computeIfPresent(write.value, (value, byDeadline) -> {
                byDeadline.computeIfPresent(write.deadlineUs, (deadline, alike) -> {
                    alike.remove(write);
                    return alike.isEmpty() ? null : alike;
                });
                return byDeadline.isEmpty() ? null : byDeadline;
            });
        }
        return write;
    }

    /**
     * The unused writes that could have left a value at some moment. Of those that are alike, only the one that ends
     * first is worth trying, since any of the others can do later whatever it could.
     */
    List<Write> sourcesOf(String value, long atUs, IdSet used) {
        List<Write> sources = new ArrayList<>();
        for (NavigableSet<Write> alike :
                byValueAndDeadline.getOrDefault(value, Map.of()).values()) {
            for (Write write : alike) {
                visits++;
                if (write.sinceUs <= atUs && !used.contains(write.id)) {
                    sources.add(write);
                    break;
                }
            }
        }
        return sources;
    }

    /** How many writes have been looked at, which counts against the search's bound. */
    long visits() {
        return visits;
    }
}
