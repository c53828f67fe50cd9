package dev.ebb.cli.files;

import dev.ebb.base.settings.Syntaxes;
import dev.ebb.tools.inspect.ExpiryForecast;
import dev.ebb.tools.inspect.KeyCensus;
import dev.ebb.tools.inspect.KeyChanges;
import dev.ebb.tools.inspect.PrefixGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The tables and the sentences that both the terminal and the web page show. A table's first row names its columns. */
final class CensusTables {
    private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB");

    private CensusTables() {}

    static List<List<String>> prefixes(List<PrefixGroup> groups, long totalBytes) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("PREFIX", "KEYS", "MEMORY", "SHARE", "WITHOUT DEADLINE"));
        for (PrefixGroup group : groups) {
            rows.add(prefixRow("", group, totalBytes));
            group.parts().forEach(part -> rows.add(prefixRow("  of which ", part, totalBytes)));
        }
        return rows;
    }

    static List<List<String>> expiry(KeyCensus census) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("EXPIRES", "KEYS", "MEMORY"));
        for (ExpiryForecast.Span span : spansWithNever(census)) {
            if (span.keys() > 0) {
                rows.add(List.of(span.label(), Long.toString(span.keys()), size(span.memoryBytes())));
            }
        }
        return rows;
    }

    static List<ExpiryForecast.Span> spansWithNever(KeyCensus census) {
        List<ExpiryForecast.Span> spans = census.expiry().spans();
        long dueBytes =
                spans.stream().mapToLong(ExpiryForecast.Span::memoryBytes).sum();
        var never = new ExpiryForecast.Span(
                "never", null, null, census.keys() - census.keysWithDeadline(), census.memoryBytes() - dueBytes);
        return Stream.concat(spans.stream(), Stream.of(never)).toList();
    }

    static List<String> warnings(KeyCensus census) {
        return census.expiry().bursts().stream()
                .map(burst -> burst.keys() + " keys (" + share(burst.keys(), census.keys())
                        + " of all) expire together, within " + burst.seconds() + " s of "
                        + Moments.format(burst.start()) + ". Add jitter to their TTLs to spread them out.")
                .toList();
    }

    static List<List<String>> biggestKeys(KeyCensus census) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("MEMORY (BYTES)", "TYPE", "DB", "BIGGEST KEYS"));
        for (KeyCensus.Key key : census.biggestKeys()) {
            rows.add(List.of(
                    Long.toString(key.memoryBytes()), key.type(), Integer.toString(key.database()), key.name()));
        }
        return rows;
    }

    static List<List<String>> changes(KeyChanges history) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("TIME", "DB", "EFFECT", "DEADLINE AFTER", "COMMAND"));
        Stream.concat(history.base().stream(), history.latestChanges().stream())
                .forEach(change -> rows.add(List.of(
                        Moments.format(change.time()),
                        Integer.toString(change.database()),
                        Syntaxes.spell(change.effect()).replace('-', ' '),
                        change.deadline() == null ? "-" : Moments.format(change.deadline()),
                        change.command().isEmpty() ? "-" : change.command())));
        return rows;
    }

    static String describe(KeyChanges history) {
        long count = history.changeCount();
        int listed = history.latestChanges().size();
        return "The key " + history.name() + (history.base().isEmpty() ? " is not" : " is")
                + " in the log's base, and has " + count + (count == 1 ? " change" : " changes") + " after it."
                + (listed < count ? " The last " + listed + " are listed." : "")
                + (history.latestChanges().stream().anyMatch(change -> change.time() == null)
                        ? " Redis records times only under `aof-timestamp-enabled yes`."
                        : "");
    }

    static String size(long bytes) {
        int power = Math.min(UNITS.size(), (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1)) / 10);
        return power == 0
                ? bytes + " B"
                : String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, power), UNITS.get(power - 1));
    }

    private static List<String> prefixRow(String lead, PrefixGroup group, long totalBytes) {
        return List.of(
                lead + group.prefix(),
                Long.toString(group.keys()),
                size(group.memoryBytes()),
                share(group.memoryBytes(), totalBytes),
                Long.toString(group.keysWithoutDeadline()));
    }

    private static String share(long part, long whole) {
        return String.format(Locale.ROOT, "%.1f%%", 100.0 * part / whole);
    }
}
