package dev.ebb.consensus.state;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Errors;
import dev.ebb.consensus.log.StateChange;
import dev.ebb.consensus.log.StateChange.Kind;
import dev.ebb.server.config.LiveChange;
import dev.ebb.server.config.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The directives that CONSENSUS CONFIG SET has set on all members.
 *
 * <p>A plain CONFIG SET still changes one node, since an operator may need that while there is no leader. The group's
 * record of a setting counts how often it has been set, so that setting even the same value again ends such an exception.
 */
final class SharedSettings {
    private static final Logger LOG = LoggerFactory.getLogger(SharedSettings.class);

    /**
     * This directive cannot be shared. CONFIG SET accepts it, but the Raft port reads it only at start, before any
     * shared value is known.
     */
    private static final String RAFT_TLS = "tls-replication";

    /**
     * This node's own value of each shared directive, which is restored when the group stops sharing that directive.
     */
    private final Map<String, String> ownValues = new HashMap<>();

    private final Directives directives;
    private Map<String, List<Slice>> inForce = Map.of();

    SharedSettings(Directives directives) {
        this.directives = directives;
    }

    /** @throws CommandException unless the group may share a directive of this name */
    Directive<?> shareable(Slice name) {
        Directive<?> directive = directives.find(name.toString());
        if (directive == null) {
            throw refusal(name, "there is no such directive");
        }
        if (directive.isFixedAtStart() || directive.name().equals(RAFT_TLS)) {
            throw refusal(name, "it is read only at start");
        }
        if (directive.isGuarded()) {
            throw refusal(name, "it is protected");
        }
        if (OwnDirectives.includes(directive)) {
            throw refusal(name, "it is each node's own");
        }
        if (directive.isSensitive()) {
            throw refusal(name, "it is a secret, which the log would keep");
        }
        return directive;
    }

    /** Tries the values on this node, and takes them back. The changes hold them as CONFIG GET would give them. */
    List<StateChange> planSharing(List<Slice> pairs, Map<String, List<Slice>> shared) {
        LiveChange trial = new LiveChange(directives, false);
        Set<Directive<?>> named = new LinkedHashSet<>();
        for (int i = 0; i < pairs.size(); i += 2) {
            named.add(shareable(pairs.get(i)));
            trial.add(pairs.get(i).toString(), pairs.get(i + 1));
        }
        Runnable undo = trial.apply();
        List<StateChange> changes = new ArrayList<>();
        for (Directive<?> directive : named) {
            List<Slice> before = shared.get(directive.name());
            long times = before == null ? 1 : Numbers.parseOrMin(before.get(1)) + 1;
            changes.add(StateChange.set(
                    Kind.SETTING, directive.name(), List.of(Slice.of(Values.of(directive)), Slice.of(times))));
        }
        undo.run();
        return changes;
    }

    List<StateChange> planUnsharing(List<Slice> names) {
        return names.stream()
                .map(name -> StateChange.delete(Kind.SETTING, shareable(name).name()))
                .toList();
    }

    /** By name, in alphabetical order. */
    Map<String, Slice> values() {
        Map<String, Slice> values = new TreeMap<>();
        inForce.forEach((name, record) -> values.put(name, record.get(0)));
        return values;
    }

    void putInForce(Map<String, List<Slice>> shared) {
        for (String name : inForce.keySet()) {
            if (!shared.containsKey(name) && ownValues.containsKey(name)) {
                set(name, Slice.of(requireNonNull(ownValues.remove(name))));
            }
        }
        shared.forEach((name, record) -> {
            if (!record.equals(inForce.get(name))) {
                Directive<?> directive = directives.find(name);
                if (directive != null) {
                    ownValues.putIfAbsent(name, Values.of(directive));
                }
                set(name, record.get(0));
            }
        });
        inForce = shared;
    }

    /** A value can suit the leader and not this node, as {@code maxclients} can. INFO then names it as differing. */
    private void set(String name, Slice value) {
        try {
            LiveChange change = new LiveChange(directives, false);
            change.add(name, value);
            change.apply();
        } catch (CommandException refused) {
            LOG.warn("This node cannot follow a setting of its group: {}", Words.quote(Slice.of(refused.reply())));
        }
    }

    private static CommandException refusal(Slice name, String reason) {
        return Errors.of("the group cannot share " + Words.quote(name) + ": " + reason);
    }
}
