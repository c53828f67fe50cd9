package dev.ebb.server.config;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Errors;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One CONFIG SET: every value is assigned before any listener runs, and a refusal puts everything back. */
public final class LiveChange {
    private static final Logger LOG = LoggerFactory.getLogger(LiveChange.class);

    private record Assignment(String name, Directive<?> directive, Slice value) {}

    private final Directives directives;
    private final boolean mayChangeGuarded;
    private final Map<String, Assignment> assignments = new LinkedHashMap<>();

    public LiveChange(Directives directives, boolean mayChangeGuarded) {
        this.directives = directives;
        this.mayChangeGuarded = mayChangeGuarded;
    }

    public void add(String name, Slice value) {
        Directive<?> directive = directives.find(name);
        if (directive == null) {
            throw Errors.of("Unknown option or number of arguments for CONFIG SET - '" + name + "'");
        }
        if (directive.isFixedAtStart()) {
            throw refusal(name, "can't set immutable config");
        }
        if (directive.isGuarded() && !mayChangeGuarded) {
            throw refusal(name, "can't set protected config");
        }
        String key = name.toLowerCase(Locale.ROOT);
        if (assignments.putIfAbsent(key, new Assignment(key, directive, value)) != null) {
            throw refusal(name, "duplicate parameter");
        }
    }

    /** Takes a directive that has been added out again, and returns its value, for a caller that sets it another way. */
    public String withdraw(String name) {
        try {
            return Values.decode(requireNonNull(assignments.remove(name)).value);
        } catch (IllegalArgumentException e) {
            throw refusal(name, e.getMessage());
        }
    }

    /** Assigns the values and runs their listeners. It returns an action that undoes the whole change. */
    public Runnable apply() {
        Deque<Runnable> undo = new ArrayDeque<>();
        List<Runnable> told = new ArrayList<>();
        Runnable putBack = () -> {
            undo.forEach(Runnable::run);
            told.forEach(LiveChange::tellOfOldValue);
        };
        try {
            tell(assign(undo), told);
        } catch (CommandException refused) {
            putBack.run();
            throw refused;
        }
        return putBack;
    }

    /** Returns the assignments that changed something. */
    private List<Assignment> assign(Deque<Runnable> undo) {
        List<Assignment> changed = new ArrayList<>();
        for (Assignment assignment : assignments.values()) {
            List<String> before = assignment.directive.words();
            try {
                undo.push(assignment.directive.assign(Values.decode(assignment.value)));
            } catch (IllegalArgumentException e) {
                throw refusal(assignment.name, e.getMessage());
            }
            if (assignment.directive.tellsOfSameValue()
                    || !assignment.directive.words().equals(before)) {
                changed.add(assignment);
            }
        }
        return changed;
    }

    private static void tell(List<Assignment> changed, List<Runnable> told) {
        for (Assignment assignment : changed) {
            for (Runnable listener : assignment.directive.listeners()) {
                try {
                    if (!told.contains(listener)) {
                        told.add(listener);
                        listener.run();
                    }
                } catch (IllegalArgumentException e) {
                    throw refusal(assignment.name, e.getMessage());
                }
            }
        }
    }

    private static void tellOfOldValue(Runnable listener) {
        try {
            listener.run();
        } catch (IllegalArgumentException e) {
            LOG.warn("A failed CONFIG SET could not be wholly undone: {}", e.getMessage());
        }
    }

    private static CommandException refusal(String name, @Nullable String reason) {
        return Errors.of("CONFIG SET failed (possibly related to argument '" + name + "') - " + reason);
    }
}
