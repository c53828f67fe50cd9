package dev.ebb.lab.history;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a check makes of a history. */
public final class Findings {
    private final List<Violation> violations = new ArrayList<>();
    private final List<Violation> excused = new ArrayList<>();
    private final Map<String, Number> figures = new LinkedHashMap<>();
    private @Nullable String limit;
    private @Nullable String caveat;
    private @Nullable String price;

    public Findings violation(Event event, String what) {
        violations.add(new Violation(event, what));
        return this;
    }

    /** Harm that the variant is known to allow. It is shown as harm, but does not fail the variant. */
    public Findings excuse(Event event, String what) {
        excused.add(new Violation(event, what));
        return this;
    }

    /** @param verdict what to say in place of "safe", which would claim too much even with no violation */
    public Findings limit(String verdict) {
        limit = verdict;
        return this;
    }

    /** @param words what the verdict rests on, or what the run has not tried */
    public Findings caveat(String words) {
        caveat = words;
        return this;
    }

    /** @param words what a remedy costs, where no figure measures it */
    public Findings price(String words) {
        price = words;
        return this;
    }

    /** @param name a JSON field, in snake case, which ends in its unit if it has one */
    public Findings figure(String name, Number value) {
        figures.put(name, value);
        return this;
    }

    public Findings and(Findings more) {
        violations.addAll(more.violations);
        excused.addAll(more.excused);
        figures.putAll(more.figures);
        limit = limit == null ? more.limit : limit;
        caveat = caveat == null ? more.caveat : caveat;
        price = price == null ? more.price : price;
        return this;
    }

    public List<Violation> violations() {
        return Collections.unmodifiableList(violations);
    }

    public List<Violation> excused() {
        return Collections.unmodifiableList(excused);
    }

    public Optional<String> limit() {
        return Optional.ofNullable(limit);
    }

    public Optional<String> caveat() {
        return Optional.ofNullable(caveat);
    }

    public Optional<String> price() {
        return Optional.ofNullable(price);
    }

    public Map<String, Number> figures() {
        return Collections.unmodifiableMap(figures);
    }
}
