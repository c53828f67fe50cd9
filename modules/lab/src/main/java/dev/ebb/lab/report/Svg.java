package dev.ebb.lab.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** Builds a picture. Every text goes in escaped. */
final class Svg {
    static final int WIDTH = 960;

    /** Where the plot starts and ends, with labels to its left. */
    static final int LEFT = 110;

    static final int RIGHT = WIDTH - 20;

    private final StringBuilder shapes = new StringBuilder();

    static String escape(String text) {
        return text.replace("&", "&amp;")
                .replace("<", "&lt;")
                .replace(">", "&gt;")
                .replace("\"", "&quot;");
    }

    /** A round step that cuts a range into at most so many parts. */
    static double step(double range, int parts) {
        double rough = Math.max(range, Double.MIN_NORMAL) / parts;
        double power = Math.pow(10, Math.floor(Math.log10(rough)));
        return DoubleStream.of(1, 2, 5, 10)
                .map(factor -> factor * power)
                .filter(step -> step >= rough)
                .findFirst()
                .orElse(10 * power);
    }

    static String label(double number) {
        return BigDecimal.valueOf(number)
                .round(new MathContext(6))
                .stripTrailingZeros()
                .toPlainString();
    }

    void box(String style, double x, double y, double width, double height, String tip) {
        add(
                "<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"><title>%s</title></rect>",
                style, x, y, width, height, escape(tip));
    }

    void text(String style, double x, double y, String text) {
        add("<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">%s</text>", style, x, y, escape(text));
    }

    /** @param points x and y in turn */
    void line(String style, double... points) {
        String list = DoubleStream.of(points)
                .mapToObj(point -> String.format(Locale.ROOT, "%.1f", point))
                .collect(Collectors.joining(" "));
        add("<polyline class=\"%s\" points=\"%s\"/>", style, list);
    }

    /** Grid lines down to {@code bottom}, with their seconds under them. */
    void timeAxis(long spanUs, double top, double bottom) {
        double seconds = spanUs / 1e6;
        double step = step(seconds, 10);
        for (int i = 0; i * step <= seconds; i++) {
            double x = LEFT + (RIGHT - LEFT) * i * step / seconds;
            line("grid", x, top, x, bottom);
            text("middle", x, bottom + 14, label(i * step) + " s");
        }
    }

    String finish(double height, String description) {
        return "<svg viewBox=\"0 0 " + WIDTH + " " + (int) height + "\" role=\"img\" aria-label=\""
                + escape(description) + "\">" + shapes + "</svg>\n";
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
    private void add(String format, Object... values) {
        shapes.append(String.format(Locale.ROOT, format, values));
    }
}
