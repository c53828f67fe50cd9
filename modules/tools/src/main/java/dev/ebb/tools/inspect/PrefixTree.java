package dev.ebb.tools.inspect;

import dev.ebb.base.bytes.Slice;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Finds the prefixes of keys in one pass, and counts the keys and the memory of each.
 *
 * <p>It keeps a tree of the {@linkplain KeySegments segments} of their names. When the tree is full, the lighter half
 * of its nodes is dropped, as in the lossy counting of frequent items (Manku and Motwani, 2002). Their keys stay in
 * their parents' counts. So the memory is bounded even if each key has a prefix of its own, and the groups always add
 * up to the totals. The price is that a prefix which was dropped while it was still small has those first keys under
 * {@link PrefixGroup#OTHER}.
 */
final class PrefixTree {
    static final int MAX_NODES = 20_000;

    private static final int MAX_GROUPS = 100;
    private static final int MAX_PARTS = 10;

    /** Children are kinds of keys, rather than names of single things, if they have so many keys on average. */
    private static final int MIN_KEYS_PER_KIND = 10;

    private static final Comparator<PrefixNode> LARGEST_NODE_FIRST =
            Comparator.comparingLong(node -> -node.memoryBytes);
    private static final Comparator<PrefixGroup> LARGEST_FIRST =
            Comparator.<PrefixGroup>comparingLong(group -> -group.memoryBytes()).thenComparing(PrefixGroup::prefix);

    private final PrefixNode root = new PrefixNode(null, PrefixNode.Kind.SEGMENT, new Slice());
    private final PrefixNode unprefixed = new PrefixNode(null, PrefixNode.Kind.SEGMENT, new Slice());
    private final KeySegments segments = new KeySegments();
    private final Descent descent = new Descent();
    private int nodes;

    void count(Slice key, long memoryBytes, boolean hasDeadline) {
        root.count(memoryBytes, hasDeadline);
        if (!descent.count(key, memoryBytes, hasDeadline)) {
            unprefixed.count(memoryBytes, hasDeadline);
        }
        if (nodes > MAX_NODES) {
            LongStream.Builder weights = LongStream.builder();
            root.addWeightsBelow(weights);
            nodes = root.prune(weights.build().sorted().toArray()[nodes / 2]);
        }
    }

    int nodes() {
        return nodes;
    }

    /** Each key is in exactly one. The one with the most memory comes first. */
    List<PrefixGroup> groups() {
        List<PrefixGroup> groups = new ArrayList<>();
        for (PrefixNode first : root.children()) {
            addGroups(first, groups);
        }
        groups.removeIf(group -> group.keys() == 0);
        if (groups.size() > MAX_GROUPS) {
            groups.removeIf(group -> group.keys() == 1 && !isOnePercent(group.memoryBytes(), root.memoryBytes));
        }
        groups.sort(LARGEST_FIRST);
        List<PrefixGroup> listed = new ArrayList<>(groups.subList(0, Math.min(MAX_GROUPS, groups.size())));
        listed.add(unprefixed.toGroup(List.of()).without(List.of(), PrefixGroup.NONE));
        listed.add(root.toGroup(List.of()).without(listed, PrefixGroup.OTHER));
        return listed.stream()
                .filter(group -> group.keys() > 0)
                .sorted(LARGEST_FIRST)
                .toList();
    }

    /** A node is one group, unless it says too little: a stem of a few kinds, or a namespace of nearly all keys. */
    private void addGroups(PrefixNode node, List<PrefixGroup> groups) {
        boolean isStem = node.kind == PrefixNode.Kind.STEM;
        if (isStem ? hasFewKinds(node, MAX_PARTS) : isNamespace(node)) {
            List<PrefixGroup> own = new ArrayList<>();
            namedChildren(node).forEach(child -> addGroups(child, own));
            PrefixGroup whole = node.toGroup(List.of());
            groups.addAll(own);
            groups.add(whole.without(own, whole.prefix()));
        } else if (!node.isEmptyStem()) {
            groups.add(node.toGroup(partsOf(node, node.memoryBytes)
                    .map(part -> part.toGroup(List.of()))
                    .sorted(LARGEST_FIRST)
                    .limit(MAX_PARTS)
                    .toList()));
        }
    }

    /** Such as {@code shop:} or {@code shop:prod:}, when an application starts all its keys so. */
    private boolean isNamespace(PrefixNode node) {
        if (isOnePercent(root.keys - node.keys, root.keys) || !hasFewKinds(node, 0)) {
            return false;
        }
        List<PrefixNode> named = namedChildren(node);
        return named.stream().mapToLong(child -> child.keys).sum() > node.keys / 2
                && (named.size() > 1 || isNamespace(named.get(0)));
    }

    /** @param surelyFew so many children count as kinds however few keys they have */
    private static boolean hasFewKinds(PrefixNode node, int surelyFew) {
        int kinds = node.children().size();
        return !node.isPruned
                && kinds <= MAX_GROUPS
                && (kinds <= surelyFew || node.keys >= (long) MIN_KEYS_PER_KIND * kinds);
    }

    private static List<PrefixNode> namedChildren(PrefixNode node) {
        return node.children().stream()
                .filter(child -> child.kind != PrefixNode.Kind.ID)
                .toList();
    }

    /** The longest prefixes below a node that each have a fair share of the group's memory. */
    private static Stream<PrefixNode> partsOf(PrefixNode node, long groupBytes) {
        return node.children().stream()
                .filter(child -> child.keys > 1 && isOnePercent(child.memoryBytes, groupBytes))
                .sorted(LARGEST_NODE_FIRST)
                .flatMap(child -> {
                    List<PrefixNode> finer = partsOf(child, groupBytes).toList();
                    long finerBytes =
                            finer.stream().mapToLong(part -> part.memoryBytes).sum();
                    boolean tellMore = finerBytes > child.memoryBytes / 2 && finer.size() <= MAX_PARTS;
                    return tellMore || child.kind == PrefixNode.Kind.ID ? finer.stream() : Stream.of(child);
                });
    }

    private static boolean isOnePercent(long part, long whole) {
        return 100 * part >= whole;
    }

    /** Walks down the tree along one key's segments, and counts the key in each node on the way. */
    private final class Descent implements KeySegments.Sink {
        private final byte[] anyId = {'*', 0};
        private final Slice anyIdText = new Slice();
        private PrefixNode node = root;
        private long memoryBytes;
        private boolean hasDeadline;
        private boolean hasPrefix;

        /** Returns whether the key has a prefix. */
        boolean count(Slice key, long keyBytes, boolean keyHasDeadline) {
            node = root;
            memoryBytes = keyBytes;
            hasDeadline = keyHasDeadline;
            hasPrefix = false;
            segments.split(key, this);
            return hasPrefix;
        }

        @Override
        public void stem(Slice text) {
            enter(PrefixNode.Kind.STEM, text);
        }

        @Override
        public void segment(Slice text) {
            enter(PrefixNode.Kind.SEGMENT, text);
        }

        @Override
        public void id(byte separator) {
            anyId[1] = separator;
            enter(PrefixNode.Kind.ID, anyIdText.wrap(anyId, 0, anyId.length));
        }

        private void enter(PrefixNode.Kind kind, Slice text) {
            PrefixNode child = node.child(text);
            if (child == null) {
                child = node.addChild(kind, text);
                nodes++;
            }
            // A text may be one name's stem and another's segment. The groups must not depend on which came first.
            if (kind == PrefixNode.Kind.STEM) {
                child.kind = kind;
            }
            child.count(memoryBytes, hasDeadline);
            node = child;
            hasPrefix = true;
        }
    }
}
