package dev.ebb.lab.report;

import static java.util.Objects.requireNonNull;

import dev.ebb.lab.drill.Trial;
import dev.ebb.lab.history.Event;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** The samples of a drill's variants over time, and their figures side by side. */
final class Charts {
    private static final int COLOURS = 8;
    private static final int TOP = 10;
    private static final int BOTTOM = 200;
    private static final int BAR = 18;
    private static final int BAR_LEFT = 220;

    private Charts() {}

    /** A chart for each measure that was sampled more than twice, with a line for each variant. */
    static String ofSamples(List<Trial> trials) {
        StringBuilder html = new StringBuilder();
        trials.stream()
                .flatMap(trial -> trial.history().of(Event.Kind.SAMPLE).stream())
                .map(Event::subject)
                .distinct()
                .filter(measure -> trials.stream()
                        .anyMatch(trial ->
                                trial.history().of(Event.Kind.SAMPLE, measure).size() > 2))
                .forEach(measure -> html.append(heading(measure))
                        .append(lines(trials, measure))
                        .append(legend(trials)));
        return html.toString();
    }

    static String ofFigure(List<Trial> trials, String figure) {
        List<Trial> having = trials.stream()
                .filter(trial -> trial.findings().figures().containsKey(figure))
                .toList();
        double most = having.stream()
                .mapToDouble(trial -> valueOf(trial, figure))
                .max()
                .orElse(0);
        Svg svg = new Svg();
        int y = 0;
        for (Trial trial : having) {
            double width = most == 0 ? 0 : (Svg.RIGHT - BAR_LEFT - 60) * valueOf(trial, figure) / most;
            svg.text("end", BAR_LEFT - 8, y + 13, trial.variant().name());
            svg.box(
                    "c" + trials.indexOf(trial) % COLOURS,
                    BAR_LEFT,
                    y + 2,
                    width,
                    BAR - 4,
                    trial.variant().description());
            svg.text("", BAR_LEFT + width + 5, y + 13, Svg.label(valueOf(trial, figure)));
            y += BAR;
        }
        return heading(figure) + svg.finish(y, figure);
    }

    /** Each variant's time counts from its own first sample. */
    private static String lines(List<Trial> trials, String measure) {
        List<List<Event>> series = trials.stream()
                .map(trial -> trial.history().of(Event.Kind.SAMPLE, measure))
                .toList();
        long spanUs = Math.max(
                1,
                series.stream()
                        .flatMapToLong(points -> points.stream()
                                .mapToLong(
                                        point -> point.startUs() - points.get(0).startUs()))
                        .max()
                        .orElse(0));
        long most = Math.max(
                1,
                series.stream()
                        .flatMap(List::stream)
                        .mapToLong(Event::value)
                        .max()
                        .orElse(0));
        Svg svg = new Svg();
        svg.timeAxis(spanUs, TOP, BOTTOM);
        double step = Svg.step((double) most, 5);
        for (int i = 0; i * step <= most; i++) {
            svg.line("grid", Svg.LEFT, y(i * step, most), Svg.RIGHT, y(i * step, most));
            svg.text("end", Svg.LEFT - 8, y(i * step, most) + 4, Svg.label(i * step));
        }
        for (int i = 0; i < series.size(); i++) {
            List<Event> points = series.get(i);
            svg.line(
                    "series c" + i % COLOURS,
                    points.stream()
                            .flatMapToDouble(point -> DoubleStream.of(
                                    Svg.LEFT
                                            + (double) (Svg.RIGHT - Svg.LEFT)
                                                    * (point.startUs()
                                                            - points.get(0).startUs())
                                                    / spanUs,
                                    y((double) point.value(), most)))
                            .toArray());
        }
        return svg.finish(BOTTOM + 20, measure);
    }

    private static double y(double value, long most) {
        return BOTTOM - (BOTTOM - TOP) * value / most;
    }

    private static double valueOf(Trial trial, String figure) {
        return requireNonNull(trial.findings().figures().get(figure)).doubleValue();
    }

    private static String legend(List<Trial> trials) {
        return IntStream.range(0, trials.size())
                .mapToObj(i -> "<span class=\"c" + i % COLOURS + "\">"
                        + Svg.escape(trials.get(i).variant().name()) + "</span>")
                .collect(Collectors.joining(" ", "<p class=\"legend\">", "</p>\n"));
    }

    private static String heading(String name) {
        return "<h3>" + Svg.escape(name.replace('_', ' ')) + "</h3>\n";
    }
}
