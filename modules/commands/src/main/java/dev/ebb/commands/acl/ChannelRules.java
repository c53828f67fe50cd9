package dev.ebb.commands.acl;

import dev.ebb.base.bytes.Glob;
import dev.ebb.base.bytes.Slice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Which channels may be used. */
final class ChannelRules {
    private final Map<Slice, Glob> patterns = new LinkedHashMap<>();
    private boolean allowsAll;

    /** Takes a rule that starts with an ampersand. */
    void apply(String rule) {
        if (rule.equals("&*")) {
            reset();
            allowsAll = true;
        } else if (allowsAll) {
            throw new RuleException("Adding a pattern after the * pattern (or the 'allchannels' flag) is not valid and"
                    + " does not have any effect. Try 'resetchannels' to start with an empty list of channels");
        } else {
            patterns.computeIfAbsent(Slice.of(rule.substring(1)), Glob::of);
        }
    }

    void reset() {
        patterns.clear();
        allowsAll = false;
    }

    boolean allowsAll() {
        return allowsAll;
    }

    /** A subscription to a pattern is allowed only by that very pattern. */
    boolean allows(Slice channel, boolean isPattern) {
        if (allowsAll) {
            return true;
        }
        return isPattern
                ? patterns.containsKey(channel)
                : patterns.values().stream().anyMatch(glob -> glob.matches(channel));
    }

    List<String> rules() {
        return allowsAll
                ? List.of("&*")
                : patterns.keySet().stream().map(pattern -> "&" + pattern).toList();
    }
}
