package dev.ebb.tools.sources;

import dev.ebb.base.slots.SlotSet;
import java.util.List;
import java.util.Optional;

/**
 * One node's line in the reply to CLUSTER NODES, or in the {@code nodes.conf} of Redis or Valkey.
 *
 * <pre>
 * id  address  flags  primary's id or -  ping  pong  epoch  link  slot or range ...  [slot on the move] ...
 * </pre>
 */
public record ClusterNodeLine(List<String> fields) {
    private static final int FLAGS = 2;
    private static final int PRIMARY = 3;
    private static final int EPOCH = 6;
    private static final int FIRST_SLOTS = 8;

    /** Skips the lines that describe no node. */
    static List<ClusterNodeLine> allIn(String text) {
        return text.lines()
                .map(line -> List.of(line.split(" ")))
                .filter(fields -> fields.size() >= FIRST_SLOTS)
                .map(ClusterNodeLine::new)
                .toList();
    }

    /** The line of the node that wrote the text. It is empty if the text is an error. */
    public static Optional<ClusterNodeLine> ownIn(String text) {
        return allIn(text).stream()
                .filter(line -> line.fields.get(FLAGS).contains("myself"))
                .findFirst();
    }

    public String id() {
        return fields.get(0);
    }

    boolean isPrimary() {
        return fields.get(PRIMARY).equals("-");
    }

    /** Its own id, if it is a primary. */
    public String primaryId() {
        return isPrimary() ? id() : fields.get(PRIMARY);
    }

    public String epoch() {
        return fields.get(EPOCH);
    }

    /** @throws IllegalArgumentException if a range is malformed */
    public SlotSet slots() {
        return slotFields().stream()
                .filter(range -> !range.startsWith("["))
                .map(SlotSet::parse)
                .reduce(SlotSet.NONE, SlotSet::with);
    }

    /** Whether it is migrating or importing a slot, key by key. Only a node's own line tells. */
    public boolean hasMovingSlot() {
        return slotFields().stream().anyMatch(range -> range.startsWith("["));
    }

    /** Whether such a slot is one that it gives away. */
    boolean isMigrating() {
        return slotFields().stream().anyMatch(range -> range.contains("->-"));
    }

    private List<String> slotFields() {
        return fields.subList(FIRST_SLOTS, fields.size());
    }
}
