package dev.ebb.lab.bench;

import static java.util.Objects.requireNonNull;

import dev.ebb.lab.text.JsonObject;
import dev.ebb.lab.text.TextTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Each figure's median on each server, and how many times better the first server is than the best of the others. That
 * is the median of the two servers' ratios, round by round, which cancels a drift in the machine's speed.
 */
public final class Scores {
    record Figure(String name, boolean isMoreBetter) {}

    /** By figure, server and round. */
    private final Map<Figure, Map<String, Map<Integer, Double>>> samples = new LinkedHashMap<>();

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

    void add(Figure figure, String server, int round, double value) {
        samples.computeIfAbsent(figure, absent -> new HashMap<>())
                .computeIfAbsent(server, absent -> new HashMap<>())
                .put(round, value);
    }

    private JsonObject toJson(Figure figure) {
        JsonObject values = new JsonObject();
        servers.forEach(server -> values.number(server, median(figure, server)));
        return new JsonObject()
                .text("name", figure.name())
                .object("values", values)
                .number("ratio", ratio(figure));
    }

    private Map<Integer, Double> rounds(Figure figure, String server) {
        return requireNonNull(samples.get(figure)).getOrDefault(server, Map.of());
    }

    private @Nullable Double median(Figure figure, String server) {
        return median(rounds(figure, server).values());
    }

    private static @Nullable Double median(Collection<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return sorted.isEmpty() ? null : (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    private @Nullable Double ratio(Figure figure) {
        Map<Integer, Double> rival = roundsOfBestRival(figure);
        List<Double> ratios = new ArrayList<>();
        rounds(figure, servers.get(0)).forEach((round, own) -> {
            double other = rival.getOrDefault(round, 0.0);
            if (own > 0 && other > 0) {
                ratios.add(figure.isMoreBetter() ? own / other : other / own);
            }
        });
        return median(ratios);
    }

    private Map<Integer, Double> roundsOfBestRival(Figure figure) {
        Comparator<Map<Integer, Double>> byMedian =
                Comparator.comparingDouble(rounds -> requireNonNull(median(rounds.values())));
        return servers.stream()
                .skip(1)
                .map(server -> rounds(figure, server))
                .filter(rounds -> !rounds.isEmpty())
                .max(figure.isMoreBetter() ? byMedian : byMedian.reversed())
                .orElse(Map.of());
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
