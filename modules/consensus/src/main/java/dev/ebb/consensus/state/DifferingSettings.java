package dev.ebb.consensus.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Report;
import dev.ebb.base.time.Clock;
import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.setup.PeerAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;

/**
 * Finds the directives in which other members differ from this one. Secrets, and what is each node's own, are left out.
 *
 * <p>A member's <em>table</em> has a line for each directive, with a digest of its value. Once a second this node sends
 * each peer a digest of the table that it has from that peer, and gets the table back only if it has changed.
 */
public final class DifferingSettings {
    private static final Duration PERIOD = Duration.ofSeconds(1);
    private static final byte[] UNCHANGED = {};

    /** By the peer's name. One that is silent, or of an older release, has none. */
    private final Map<String, String> tables = new HashMap<>();

    private final Set<String> beingAsked = new HashSet<>();
    private final Directives directives;
    private final Supplier<List<PeerAddress>> others;
    private final Links links;
    private final Clock clock;
    private final Executor loop;
    private long nextRoundMs = Long.MIN_VALUE;

    /** @param others gives the members but this node */
    public DifferingSettings(
            Directives directives, Supplier<List<PeerAddress>> others, Links links, Clock clock, Executor loop) {
        this.directives = directives;
        this.others = others;
        this.links = links;
        this.clock = clock;
        this.loop = loop;
        links.serve(Links.Topic.SETTINGS, known -> CompletableFuture.supplyAsync(() -> answer(known), loop));
    }

    /** In alphabetical order. A change on another member shows within about a second. */
    public List<String> names() {
        Map<String, String> own = parse(ownTable());
        return others.get().stream()
                .flatMap(peer -> parse(tables.getOrDefault(peer.name(), "")).entrySet().stream())
                .filter(theirs -> !theirs.getValue().equals(own.getOrDefault(theirs.getKey(), theirs.getValue())))
                .map(Map.Entry::getKey)
                .distinct()
                .sorted()
                .toList();
    }

    public void report(Report report) {
        report.field("consensus_differing_settings", String.join(",", names()));
    }

    public void advance() {
        if (clock.monotonicMs() >= nextRoundMs) {
            nextRoundMs = clock.monotonicMs() + PERIOD.toMillis();
            others.get().forEach(this::ask);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes both outcomes.
    private void ask(PeerAddress peer) {
        if (!beingAsked.add(peer.name())) {
            return;
        }
        byte[] known = digest(tables.getOrDefault(peer.name(), "")).getBytes(UTF_8);
        links.call(peer, Links.Topic.SETTINGS, known, PERIOD.multipliedBy(5))
                .whenCompleteAsync(
                        (table, failure) -> {
                            beingAsked.remove(peer.name());
                            if (failure != null) {
                                tables.remove(peer.name());
                            } else if (table.length > 0) {
                                tables.put(peer.name(), new String(table, UTF_8));
                            }
                        },
                        loop);
    }

    private byte[] answer(byte[] knownDigest) {
        String table = ownTable();
        return digest(table).equals(new String(knownDigest, UTF_8)) ? UNCHANGED : table.getBytes(UTF_8);
    }

    private String ownTable() {
        return directives.all().stream()
                .filter(directive -> !directive.isSensitive() && !OwnDirectives.includes(directive))
                .map(DifferingSettings::line)
                .collect(Collectors.joining("\n"));
    }

    private static String line(Directive<?> directive) {
        return directive.name() + " " + digest(String.join("\n", directive.words()));
    }

    private static Map<String, String> parse(String table) {
        return table.lines()
                .map(line -> line.split(" ", -1))
                .collect(Collectors.toMap(words -> words[0], words -> words[1]));
    }

    private static String digest(String text) {
        CRC32C checksum = new CRC32C();
        checksum.update(text.getBytes(UTF_8));
        return Long.toHexString(checksum.getValue());
    }
}
