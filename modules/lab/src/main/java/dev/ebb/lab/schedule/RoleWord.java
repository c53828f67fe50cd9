package dev.ebb.lab.schedule;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A target that names a node by its role, such as {@code primary} or {@code shard-1-replica}. Which node that is, is
 * known only when its step runs.
 *
 * @param shard counts from 0, and is 0 where there are no shards
 */
public record RoleWord(int shard, NodeRole role) {
    private static final Pattern WORD = Pattern.compile("(?:shard-(\\d{1,4})-)?(primary|replica|old-primary)");

    public enum NodeRole {
        PRIMARY,
        REPLICA,
        /** The node that "primary" meant when a step last used that word. */
        OLD_PRIMARY
    }

    /** Empty for any other kind of target. */
    public static Optional<RoleWord> parse(String target) {
        Matcher parts = WORD.matcher(target);
        if (!parts.matches()) {
            return Optional.empty();
        }
        NodeRole role = switch (parts.group(2)) {
            case "primary" -> NodeRole.PRIMARY;
            case "replica" -> NodeRole.REPLICA;
            default -> NodeRole.OLD_PRIMARY;
        };
        return Optional.of(new RoleWord(parts.group(1) == null ? 0 : Integer.parseInt(parts.group(1)), role));
    }
}
