package dev.ebb.lab.bench;

import static java.util.Objects.requireNonNull;

import dev.ebb.lab.text.JsonObject;
import dev.ebb.lab.text.TextTable;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Each figure's median on each server, and how many times better the first server is than the best of the others. */
public final class Scores {
    record Figure(String name, boolean isMoreBetter) {}

    private final Map<Figure, Map<String, List<Double>>> samples = new LinkedHashMap<>();
    private final List<String> servers;

    Scores(List<String> servers) {
        this.servers = servers;
    }

    public String toText() {
        TextTable table = new TextTable().row(cells("figure", servers.stream(), "ratio"));
        for (Figure figure : samples.keySet()) {
            table.row(cells(
                    figure.name(),
                    servers.stream().map(server -> format("%,.0f", median(figure, server))),
                    format("%.2f", ratio(figure))));
        }
        return table.toString();
    }

    public JsonObject toJson() {
        return new JsonObject()
                .texts("servers", servers)
                .objects("figures", samples.keySet().stream().map(this::toJson).toList());
    }

    void add(Figure figure, String server, double value) {
        samples.computeIfAbsent(figure, absent -> new HashMap<>())
                .computeIfAbsent(server, absent -> new ArrayList<>())
                .add(value);
    }

    private JsonObject toJson(Figure figure) {
        JsonObject values = new JsonObject();
        servers.forEach(server -> values.number(server, median(figure, server)));
        return new JsonObject()
                .text("name", figure.name())
                .object("values", values)
                .number("ratio", ratio(figure));
    }

    private @Nullable Double median(Figure figure, String server) {
        List<Double> sorted = requireNonNull(samples.get(figure)).getOrDefault(server, List.of()).stream()
                .sorted()
                .toList();
        return sorted.isEmpty() ? null : (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    private @Nullable Double ratio(Figure figure) {
        Double own = median(figure, servers.get(0));
        DoubleSummaryStatistics others = servers.stream()
                .skip(1)
                .map(server -> median(figure, server))
                .filter(Objects::nonNull)
                .mapToDouble(Double::doubleValue)
                .summaryStatistics();
        if (own == null || own <= 0 || others.getCount() == 0 || others.getMin() <= 0) {
            return null;
        }
        return figure.isMoreBetter() ? own / others.getMax() : others.getMin() / own;
    }

    private String[] cells(String first, Stream<String> middle, String ratio) {
        return Stream.of(Stream.of(first), middle, Stream.of(ratio).filter(cell -> servers.size() > 1))
                .flatMap(Function.identity())
                .toArray(String[]::new);
    }

    private static String format(String pattern, @Nullable Double value) {
        return value == null ? "-" : String.format(Locale.ROOT, pattern, value);
    }
}
