package dev.ebb.lab.history;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a check makes of a history. */
public final class Findings {
    private final List<Violation> violations = new ArrayList<>();
    private final Map<String, Number> figures = new LinkedHashMap<>();

    public Findings violation(Event event, String what) {
        violations.add(new Violation(event, what));
        return this;
    }

    /** @param name a JSON field, in snake case, which ends in its unit if it has one */
    public Findings figure(String name, Number value) {
        figures.put(name, value);
        return this;
    }

    public Findings and(Findings more) {
        violations.addAll(more.violations);
        figures.putAll(more.figures);
        return this;
    }

    public List<Violation> violations() {
        return Collections.unmodifiableList(violations);
    }

    public Map<String, Number> figures() {
        return Collections.unmodifiableMap(figures);
    }
}
