package dev.ebb.keyspace.rules;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.slots.HashSlots;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** All the rules of a server, in order. It never changes: CONFIG SET replaces it. */
public final class KeyRuleList {
    public static final String DIRECTIVE = "key-rule";

    private final List<KeyRule> rules;
    private final Set<Slice> streams;

    KeyRuleList(List<KeyRule> rules) {
        this.rules = List.copyOf(rules);
        Set<Slice> named = rules.stream()
                .map(KeyRule::expiredTo)
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(LinkedHashSet::new));
        streams = Collections.unmodifiableSet(named);
    }

    public static Directive<KeyRuleList> declare(Directives directives) {
        return directives.declare(
                DIRECTIVE,
                new KeyRuleSyntax(),
                new KeyRuleList(List.of()),
                "Gives the keys that match a default TTL, a jitter of their own, or a stream that records their expiry."
                        + " The first rule that matches applies. `CONFIG SET` replaces all, with one rule a line.");
    }

    public boolean isEmpty() {
        return rules.isEmpty();
    }

    /**
     * The first rule that matches, or one without options. No rule applies to a name that is any rule's {@code
     * expired-to}, so such a stream gets no TTL, and one expiry never leads to a chain of entries.
     */
    public KeyRule of(Slice key) {
        for (int i = 0; i < rules.size(); i++) {
            if (rules.get(i).pattern().matches(key)) {
                return streams.contains(key) ? KeyRule.NONE : rules.get(i);
            }
        }
        return KeyRule.NONE;
    }

    /** Every name that is some rule's {@code expired-to}. */
    public Set<Slice> streams() {
        return streams;
    }

    /**
     * For a shard, where a key and the stream that records its expiry have to stay together through every move.
     *
     * @throws IllegalArgumentException naming a rule whose keys may be in another slot than its stream
     */
    public void checkStreamsShareSlots() {
        for (KeyRule rule : rules) {
            Slice pattern = Slice.of(rule.pattern().toString());
            Slice stream = rule.expiredTo();
            if (stream != null && HashSlots.ofPattern(pattern) != HashSlots.of(stream)) {
                throw new IllegalArgumentException("in cluster mode the pattern " + Words.quote(pattern)
                        + " and the stream " + Words.quote(stream) + " must have the same hash tag, with no wildcard"
                        + " before it or in it, as in `{cart}:* expired-to {cart}:gone`");
            }
        }
    }

    List<KeyRule> all() {
        return rules;
    }
}
