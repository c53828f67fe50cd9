package dev.ebb.commands;

import dev.ebb.base.bytes.Slice;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Sets of members under binary names, such as the subscribers of each channel. A name goes with its last member. */
public final class NamedSets<T> {
    private final Map<Slice, Set<T>> sets = new LinkedHashMap<>();

    /** The name is kept, so it must not be a view of something that changes. */
    public void add(Slice name, T member) {
        sets.computeIfAbsent(name, absent -> new LinkedHashSet<>()).add(member);
    }

    public void remove(Slice name, T member) {
        sets.computeIfPresent(name, (present, set) -> set.remove(member) && set.isEmpty() ? null : set);
    }

    /** Oldest first. */
    public Set<T> get(Slice name) {
        return sets.getOrDefault(name, Set.of());
    }

    public Set<Slice> names() {
        return sets.keySet();
    }

    public Stream<T> members() {
        return sets.values().stream().flatMap(Set::stream);
    }

    public boolean isEmpty() {
        return sets.isEmpty();
    }
}
