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
 * What the {@code nodes.conf} of a node of Redis Cluster, or of Valkey's, says about that node. The file has a line for
 * each node, as in the reply to CLUSTER NODES:
 *
 * <pre>
 * id  address  flags  primary's id or -  ping  pong  epoch  link  slot or range ...
 * </pre>
 *
 * @param primaryId its own id, if it is a primary
 * @param slots those of its shard
 */
record RedisClusterNode(String primaryId, boolean isPrimary, SlotSet slots) {
    private static final int FLAGS = 2;
    private static final int PRIMARY = 3;
    private static final int FIRST_SLOTS = 8;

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
        List<List<String>> lines = Files.readAllLines(files.get(0), ISO_8859_1).stream()
                .map(line -> List.of(line.split(" ")))
                .filter(fields -> fields.size() >= FIRST_SLOTS)
                .toList();
        try {
            return lines.stream()
                    .filter(fields -> fields.get(FLAGS).contains("myself"))
                    .findFirst()
                    .map(own -> of(own, lines));
        } catch (IllegalArgumentException e) {
            throw new IOException(files.get(0) + " is damaged: " + e.getMessage(), e);
        }
    }

    private static RedisClusterNode of(List<String> own, List<List<String>> lines) {
        boolean isPrimary = own.get(PRIMARY).equals("-");
        String primaryId = own.get(isPrimary ? 0 : PRIMARY);
        SlotSet slots = lines.stream()
                .filter(fields -> fields.get(0).equals(primaryId))
                .flatMap(fields -> fields.stream().skip(FIRST_SLOTS))
                // A field in brackets tells of a slot that is migrating.
                .filter(range -> !range.startsWith("["))
                .map(SlotSet::parse)
                .reduce(SlotSet.NONE, SlotSet::with);
        return new RedisClusterNode(primaryId, isPrimary, slots);
    }
}
