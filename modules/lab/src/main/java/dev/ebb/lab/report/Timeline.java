package dev.ebb.lab.report;

import dev.ebb.lab.drill.Trial;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.Findings;
import dev.ebb.lab.history.History;
import dev.ebb.lab.history.Violation;
import dev.ebb.lab.text.UserText;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One history, with a lane for each client and node. The picture's size does not grow with the history's length. */
final class Timeline {
    private static final int TOP = 6;
    private static final int LANE = 26;
    private static final int BAR = 14;
    private static final double THINNEST = 1.5;
    private static final double LETTER_WIDTH = 6.5;

    private static final int LONGEST_LANE_NAME = 16;
    private static final int MOST_LANES = 32;
    private static final String VIOLATION = "violation";
    private static final String SHARED_LANE = "all others";

    /** With more events of one style than this, a lane shows the stretches that they cover instead of each one. */
    private static final int MOST_BOXES = 100;

    private record Track(String lane, String style) {
        /** Leases and holds lie under the operations that are made during them, and violations lie on top. */
        int layer() {
            return switch (style) {
                case "lifetime" -> 0;
                case "hold" -> 1;
                case VIOLATION -> 3;
                default -> 2;
            };
        }
    }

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
        harm(findings)
                .forEach(violation ->
                        violations.merge(violation.event(), violation.what(), (one, other) -> one + "; " + other));
        lanes = chooseLanes();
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
        Set<Event> marked = harm(findings).map(Violation::event).collect(Collectors.toSet());
        List<Event> shown = history.events().stream()
                .filter(event -> event.kind() != Event.Kind.SAMPLE
                        && (event.kind() != Event.Kind.FOUND || marked.contains(event)))
                .toList();
        return shown.isEmpty() ? "" : new Timeline(shown, findings, names).draw(description);
    }

    /** A loss that a variant allows is still drawn as a loss. */
    private static Stream<Violation> harm(Findings findings) {
        return Stream.concat(findings.violations().stream(), findings.excused().stream());
    }

    /** If there are too many actors, those with a fault or a violation are the first to get a lane of their own. */
    private List<String> chooseLanes() {
        Set<String> actors = new LinkedHashSet<>();
        events.stream().filter(event -> event.kind() == Event.Kind.FAULT).forEach(event -> actors.add(event.actor()));
        events.stream().filter(violations::containsKey).forEach(event -> actors.add(event.actor()));
        events.forEach(event -> actors.add(event.actor()));
        Stream<String> own = actors.stream()
                .limit(MOST_LANES)
                .sorted(Comparator.comparing((String actor) -> actor.replaceAll("\\d", ""))
                        .thenComparingInt(String::length)
                        .thenComparing(actor -> actor));
        return Stream.concat(own, actors.size() > MOST_LANES ? Stream.of(SHARED_LANE) : Stream.empty())
                .toList();
    }

    private String draw(String description) {
        double bottom = TOP + lanes.size() * LANE;
        svg.timeAxis(spanUs, TOP, bottom);
        for (Event fault : events.stream()
                .filter(event -> event.kind() == Event.Kind.FAULT)
                .toList()) {
            svg.box("shade", x(fault.startUs()), TOP, width(fault), bottom - TOP, tip(fault));
        }
        lanes.forEach(
                lane -> svg.text("end", Svg.LEFT - 8, y(lane) + BAR - 3, UserText.brief(lane, LONGEST_LANE_NAME)));
        Map<Track, List<Event>> tracks = events.stream()
                .filter(event -> !isMark(event))
                .collect(Collectors.groupingBy(
                        event -> new Track(laneOf(event), style(event)), LinkedHashMap::new, Collectors.toList()));
        // Within a layer, what is rare is drawn last, so that the ordinary operations around it do not hide it.
        tracks.entrySet().stream()
                .sorted(Comparator.comparingInt((Map.Entry<Track, List<Event>> track) ->
                                track.getKey().layer())
                        .thenComparingInt(track -> -track.getValue().size()))
                .forEach(track -> draw(track.getKey(), track.getValue()));
        events.stream().filter(Timeline::isMark).forEach(this::draw);
        return svg.finish(bottom + 20, description);
    }

    private void draw(Track track, List<Event> alike) {
        if (alike.size() <= MOST_BOXES) {
            alike.forEach(this::draw);
            return;
        }
        int first = 0;
        while (first < alike.size()) {
            Event event = alike.get(first);
            double from = x(event.startUs());
            double to = from + width(event);
            int next = first + 1;
            for (; next < alike.size() && x(alike.get(next).startUs()) <= to + THINNEST; next++) {
                to = Math.max(to, x(alike.get(next).startUs()) + width(alike.get(next)));
            }
            String others = next - first == 1 ? "" : ", and " + (next - first - 1) + " more";
            svg.box(track.style, from, y(track.lane), to - from, BAR, tip(event) + others);
            first = next;
        }
    }

    /** Marks are drawn in the order of time, so that their captions are too. */
    private static boolean isMark(Event event) {
        return event.kind() == Event.Kind.FAULT || event.kind() == Event.Kind.REPAIR;
    }

    private String laneOf(Event event) {
        return lanes.contains(event.actor()) ? event.actor() : SHARED_LANE;
    }

    private void draw(Event event) {
        double x = x(event.startUs());
        svg.box(style(event), x, y(laneOf(event)), width(event), BAR, tip(event));
        String caption = switch (event.kind()) {
            case FAULT, REPAIR -> UserText.brief(event.subject());
            case HOLD -> event.value() == Event.NONE ? "" : "#" + event.value();
            default -> "";
        };
        double captionWidth = LETTER_WIDTH * caption.length();
        boolean fits = width(event) > captionWidth;
        if (!caption.isEmpty() && fits) {
            svg.text("inside", x + 3, y(laneOf(event)) + BAR - 3, caption);
        } else if (isMark(event)) {
            double from = Math.max(Math.min(x, Svg.WIDTH - captionWidth), captionEnds.getOrDefault(event.actor(), 0.0));
            captionEnds.put(event.actor(), from + captionWidth);
            svg.text("note", from, y(laneOf(event)) - 2, caption);
        }
    }

    private String style(Event event) {
        if (violations.containsKey(event)) {
            return VIOLATION;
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
