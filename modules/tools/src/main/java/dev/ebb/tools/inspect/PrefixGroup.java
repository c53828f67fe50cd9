package dev.ebb.tools.inspect;

import java.util.List;

/**
 * The keys that share a prefix.
 *
 * @param prefix in double quotes and escaped, unless it is one plain word; or {@link #NONE}, or {@link #OTHER}
 * @param parts the biggest longer prefixes among these keys, in which a star stands for any id
 */
public record PrefixGroup(
        String prefix, long keys, long memoryBytes, long keysWithoutDeadline, List<PrefixGroup> parts) {
    /** The group of the keys that have no prefix. */
    public static final String NONE = "(none)";

    /** The group of the keys whose prefixes are too many and too small to list. */
    public static final String OTHER = "(other)";

    /** What is left of this group without the others, under a new name. */
    PrefixGroup without(List<PrefixGroup> others, String name) {
        return new PrefixGroup(
                name,
                keys - others.stream().mapToLong(PrefixGroup::keys).sum(),
                memoryBytes
                        - others.stream().mapToLong(PrefixGroup::memoryBytes).sum(),
                keysWithoutDeadline
                        - others.stream()
                                .mapToLong(PrefixGroup::keysWithoutDeadline)
                                .sum(),
                List.of());
    }
}
