package dev.ebb.tools.sources;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.slots.SlotSet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the {@code nodes.conf} of a node of Redis Cluster, or of Valkey's, says about that node.
 *
 * @param primaryId its own id, if it is a primary
 * @param slots those of its shard
 */
record RedisClusterNode(String primaryId, boolean isPrimary, SlotSet slots) {
    /** Empty unless the folder is of exactly one such node. */
    static Optional<RedisClusterNode> in(Path folder) throws IOException {
        List<Path> files;
        try (Stream<Path> entries = Files.list(folder)) {
            files = entries.filter(file -> String.valueOf(file.getFileName()).matches("nodes.*\\.conf"))
                    .toList();
        }
        if (files.size() != 1) {
            return Optional.empty();
        }
        String text = Files.readString(files.get(0), ISO_8859_1);
        try {
            return ClusterNodeLine.ownIn(text).map(own -> of(own, ClusterNodeLine.allIn(text)));
        } catch (IllegalArgumentException e) {
            throw new IOException(files.get(0) + " is damaged: " + e.getMessage(), e);
        }
    }

    private static RedisClusterNode of(ClusterNodeLine own, List<ClusterNodeLine> lines) {
        SlotSet slots = lines.stream()
                .filter(line -> line.id().equals(own.primaryId()))
                .map(ClusterNodeLine::slots)
                .reduce(SlotSet.NONE, SlotSet::with);
        return new RedisClusterNode(own.primaryId(), own.isPrimary(), slots);
    }
}
