package dev.ebb.keyspace.collections;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;

/** A collection from which members can be drawn at random. What is drawn is good at least until the collection changes. */
public interface Sampled<M> {
    long size();

    /** One member, chosen evenly. */
    M random();

    /** All members, in a list that the caller may change. */
    List<M> members();

    /** As many different members as asked for, or all that there are. */
    default Collection<M> distinctSample(long count, RandomGenerator random) {
        if (count >= size()) {
            return members();
        }
        if (count <= size() / 3) {
            Set<M> drawn = new LinkedHashSet<>();
            while (drawn.size() < count) {
                drawn.add(random());
            }
            return drawn;
        }
        // For so large a share, random draws would mostly be repeats. A partial Fisher-Yates shuffle has none.
        List<M> all = members();
        for (int i = 0; i < count; i++) {
            Collections.swap(all, i, random.nextInt(i, all.size()));
        }
        return all.subList(0, (int) count);
    }
}
