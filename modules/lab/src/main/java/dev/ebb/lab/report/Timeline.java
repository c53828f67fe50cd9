package dev.ebb.lab.report;

import dev.ebb.lab.drill.Trial;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.Findings;
import dev.ebb.lab.history.History;
import dev.ebb.lab.history.Violation;
import dev.ebb.lab.text.UserText;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** One trial, with a lane for each client and node. */
final class Timeline {
    private static final int TOP = 6;
    private static final int LANE = 26;
    private static final int BAR = 14;
    private static final double THINNEST = 1.5;
    private static final double LETTER_WIDTH = 6.5;

    private final Svg svg = new Svg();
    private final Map<Event, String> violations = new HashMap<>();
    private final Map<String, Double> captionEnds = new HashMap<>();
    private final List<Event> events;
    private final List<String> lanes;
    private final Function<Event, String> names;
    private final long startUs;
    private final long spanUs;

    private Timeline(List<Event> events, Findings findings, Function<Event, String> names) {
        this.names = names;
        this.events = events;
        findings.violations()
                .forEach(violation ->
                        violations.merge(violation.event(), violation.what(), (one, other) -> one + "; " + other));
        lanes = events.stream()
                .map(Event::actor)
                .distinct()
                .sorted(Comparator.comparing((String actor) -> actor.replaceAll("\\d", ""))
                        .thenComparingInt(String::length)
                        .thenComparing(actor -> actor))
                .toList();
        startUs = events.get(0).startUs();
        spanUs = Math.max(1, events.stream().mapToLong(Event::endUs).max().orElseThrow() - startUs);
    }

    /** Empty for a history of samples alone. */
    static String of(Trial trial) {
        return of(
                trial.history(),
                trial.findings(),
                "Timeline of " + trial.variant().name(),
                event -> event.subject() + (event.value() == Event.NONE ? "" : " " + event.value()));
    }

    /** @param names what an event's tooltip calls it */
    static String of(History history, Findings findings, String description, Function<Event, String> names) {
        Set<Event> marked = findings.violations().stream().map(Violation::event).collect(Collectors.toSet());
        List<Event> shown = history.events().stream()
                .filter(event -> event.kind() != Event.Kind.SAMPLE
                        && (event.kind() != Event.Kind.FOUND || marked.contains(event)))
                .toList();
        return shown.isEmpty() ? "" : new Timeline(shown, findings, names).draw(description);
    }

    private String draw(String description) {
        double bottom = TOP + lanes.size() * LANE;
        svg.timeAxis(spanUs, TOP, bottom);
        for (Event fault : events.stream()
                .filter(event -> event.kind() == Event.Kind.FAULT)
                .toList()) {
            svg.box("shade", x(fault.startUs()), TOP, width(fault), bottom - TOP, tip(fault));
        }
        lanes.forEach(lane -> svg.text("end", Svg.LEFT - 8, y(lane) + BAR - 3, lane));
        // Thousands of writes share a few hundred pixels, so each box is drawn once. Violations are drawn last, on top.
        Set<String> drawn = new HashSet<>();
        events.stream()
                .sorted(Comparator.comparing(violations::containsKey))
                .filter(event -> drawn.add(
                        event.actor() + style(event) + (int) x(event.startUs()) + "-" + (int) x(event.endUs())))
                .forEach(this::draw);
        return svg.finish(bottom + 20, description);
    }

    private void draw(Event event) {
        double x = x(event.startUs());
        svg.box(style(event), x, y(event.actor()), width(event), BAR, tip(event));
        String caption = switch (event.kind()) {
            case FAULT, REPAIR -> event.subject();
            case HOLD -> event.value() == Event.NONE ? "" : "#" + event.value();
            default -> "";
        };
        double captionWidth = LETTER_WIDTH * caption.length();
        boolean fits = width(event) > captionWidth;
        if (!caption.isEmpty() && fits) {
            svg.text("inside", x + 3, y(event.actor()) + BAR - 3, caption);
        } else if (event.kind() == Event.Kind.FAULT || event.kind() == Event.Kind.REPAIR) {
            double from = Math.max(Math.min(x, Svg.WIDTH - captionWidth), captionEnds.getOrDefault(event.actor(), 0.0));
            captionEnds.put(event.actor(), from + captionWidth);
            svg.text("note", from, y(event.actor()) - 2, caption);
        }
    }

    private String style(Event event) {
        if (violations.containsKey(event)) {
            return "violation";
        }
        if (event.kind() == Event.Kind.READ && event.isOk() && event.value() == Event.NONE) {
            return "miss";
        }
        return (event.isOk() ? event.kind() : event.outcome()).name().toLowerCase(Locale.ROOT);
    }

    private String tip(Event event) {
        return UserText.brief(names.apply(event)) + ": " + violations.getOrDefault(event, style(event));
    }

    private double x(long timeUs) {
        return Svg.LEFT + (double) (Svg.RIGHT - Svg.LEFT) * (timeUs - startUs) / spanUs;
    }

    private double width(Event event) {
        return Math.max(THINNEST, x(event.endUs()) - x(event.startUs()));
    }

    private double y(String lane) {
        return TOP + lanes.indexOf(lane) * LANE + LANE - BAR - 2;
    }
}
