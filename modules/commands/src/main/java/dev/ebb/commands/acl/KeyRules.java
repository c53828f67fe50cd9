package dev.ebb.commands.acl;

import dev.ebb.base.bytes.Glob;
import dev.ebb.base.bytes.Slice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which keys may be read, and which written. */
final class KeyRules {
    private static final Pattern RULE = Pattern.compile("(?si)(?:%(R|W|RW|WR))?~(.*)");
    private static final Set<KeyRight> BOTH = Set.of(KeyRight.READ, KeyRight.WRITE);

    private record Grant(Glob glob, Set<KeyRight> rights) {
        String rule() {
            return (rights.equals(BOTH) ? "~" : rights.contains(KeyRight.READ) ? "%R~" : "%W~") + glob;
        }
    }

    private final Map<String, Grant> grants = new LinkedHashMap<>();
    private boolean allowsAll;

    /** Takes a rule that starts with ~ or %. */
    void apply(String rule) {
        if (rule.equals("~*")) {
            reset();
            allowsAll = true;
            return;
        }
        if (allowsAll) {
            throw new RuleException("Adding a pattern after the * pattern (or the 'allkeys' flag) is not valid and does"
                    + " not have any effect. Try 'resetkeys' to start with an empty list of patterns");
        }
        Matcher parts = RULE.matcher(rule);
        if (!parts.matches()) {
            throw new RuleException(RuleException.SYNTAX);
        }
        String letters = Objects.toString(parts.group(1), "RW");
        Set<KeyRight> rights =
                letters.length() == 2 ? BOTH : Set.of(letters.equalsIgnoreCase("R") ? KeyRight.READ : KeyRight.WRITE);
        grants.merge(
                parts.group(2),
                new Grant(Glob.of(Slice.of(parts.group(2))), rights),
                (earlier, later) -> earlier.rights.equals(later.rights) ? earlier : new Grant(earlier.glob, BOTH));
    }

    void reset() {
        grants.clear();
        allowsAll = false;
    }

    boolean allowsAll() {
        return allowsAll;
    }

    boolean allowsReadingAll() {
        Grant grant = grants.get("*");
        return allowsAll || (grant != null && grant.rights.contains(KeyRight.READ));
    }

    /** One pattern has to give all the rights. */
    boolean allows(Slice key, Set<KeyRight> needed) {
        for (Grant grant : grants.values()) {
            if (grant.rights.containsAll(needed) && grant.glob.matches(key)) {
                return true;
            }
        }
        return allowsAll;
    }

    List<String> rules() {
        return allowsAll
                ? List.of("~*")
                : grants.values().stream().map(Grant::rule).toList();
    }
}
