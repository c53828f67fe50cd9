package dev.ebb.tools.inspect;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One prefix in the tree of {@link PrefixTree}. Its counts include those of the longer prefixes below it. */
final class PrefixNode {
    enum Kind {
        /** The start of a first segment, whose rest is in its children. */
        STEM,
        SEGMENT,
        ID
    }

    /** In the weight of a prefix, a key counts as so many bytes, so that many small keys matter too. */
    private static final long BYTES_PER_KEY = 64;

    Kind kind;
    long keys;
    long memoryBytes;

    /** Whether children have been dropped, so that those which are left tell only a part of the story. */
    boolean isPruned;

    private final @Nullable PrefixNode parent;
    private final Slice text;
    private Map<Slice, PrefixNode> children = Map.of();
    private long keysWithoutDeadline;

    PrefixNode(@Nullable PrefixNode parent, Kind kind, Slice text) {
        this.parent = parent;
        this.kind = kind;
        this.text = text.copy();
    }

    void count(long bytes, boolean hasDeadline) {
        keys++;
        memoryBytes += bytes;
        keysWithoutDeadline += hasDeadline ? 0 : 1;
    }

    @Nullable
    PrefixNode child(Slice childText) {
        return children.get(childText);
    }

    PrefixNode addChild(Kind childKind, Slice childText) {
        PrefixNode child = new PrefixNode(this, childKind, childText);
        if (children.isEmpty()) {
            children = new HashMap<>(2);
        }
        children.put(child.text, child);
        return child;
    }

    Collection<PrefixNode> children() {
        return children.values();
    }

    boolean isEmptyStem() {
        return kind == Kind.STEM && text.isEmpty();
    }

    void addWeightsBelow(LongStream.Builder weights) {
        for (PrefixNode child : children.values()) {
            weights.add(child.weight());
            child.addWeightsBelow(weights);
        }
    }

    /** Drops the nodes below it that weigh no more than this, and returns how many are left. */
    int prune(long weight) {
        Map<Slice, PrefixNode> kept = new HashMap<>();
        int left = 0;
        for (PrefixNode child : children.values()) {
            if (child.weight() > weight) {
                kept.put(child.text, child);
                left += 1 + child.prune(weight);
            }
        }
        isPruned |= kept.size() < children.size();
        children = kept.isEmpty() ? Map.of() : kept;
        return left;
    }

    PrefixGroup toGroup(List<PrefixGroup> parts) {
        return new PrefixGroup(Words.quoteIfNeeded(spell().view()), keys, memoryBytes, keysWithoutDeadline, parts);
    }

    private ByteSink spell() {
        ByteSink prefix = parent == null ? new ByteSink() : parent.spell();
        prefix.append(text);
        return prefix;
    }

    private long weight() {
        return memoryBytes + BYTES_PER_KEY * keys;
    }
}
