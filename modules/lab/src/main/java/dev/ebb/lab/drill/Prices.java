package dev.ebb.lab.drill;

import dev.ebb.lab.history.Findings;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Puts into words what a variant's clients paid for its safety: first the figures, then what no figure measures. */
final class Prices {
    private record Price(String figure, String words) {}

    private static final List<Price> ALL = List.of(
            new Price("no_grant_ms", "no grant for up to %s ms after a fault"),
            new Price("longest_gap_ms", "no write acknowledged for up to %s ms"),
            new Price("time_to_serve_ms", "%s ms until it served again"),
            new Price("refused", "%s writes refused"),
            new Price("unknown", "%s writes with an unknown outcome"),
            new Price("median_write_us", "%s us for the median write"),
            new Price("writes_per_second", "%s writes a second"));

    private Prices() {}

    static Optional<String> of(Findings findings) {
        Map<String, Number> figures = findings.figures();
        Stream<String> measured = ALL.stream()
                .filter(price -> figures.getOrDefault(price.figure, 0).longValue() > 0)
                .map(price -> price.words.formatted(String.format(
                        Locale.ROOT,
                        "%,d",
                        Objects.requireNonNull(figures.get(price.figure)).longValue())));
        String words = Stream.concat(measured, findings.price().stream()).collect(Collectors.joining("; "));
        return words.isEmpty() ? Optional.empty() : Optional.of(words);
    }
}
