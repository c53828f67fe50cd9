package dev.ebb.lab.live;

import dev.ebb.client.HostPort;
import dev.ebb.lab.cluster.Polling;
import dev.ebb.lab.discovery.Locator;
import dev.ebb.lab.discovery.NodeMap;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.Findings;
import dev.ebb.lab.history.History;
import dev.ebb.lab.history.InconclusiveException;
import dev.ebb.lab.history.Recorder;
import dev.ebb.lab.rig.ClientThreads;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.schedule.TimeSpans;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One drill on a deployment that someone else runs, and may depend on.
 *
 * <p>It goes through these steps: check the prefix, try every command once, tell the operator to act, run the clients
 * until the time is up, read back what they wrote, judge, and delete the keys. The last step follows whatever the others
 * do. All variants run at once, so that one failover serves for all.
 *
 * <p>It only ever asks about the servers, and changes nothing but keys under its prefix.
 */
public final class LiveRun {
    static final Duration LOOK_INTERVAL = Duration.ofMillis(200);
    private static final int LOOKS_PER_RENEWAL = 10;

    private final Recorder recorder = new Recorder();
    private final List<Part> parts = new ArrayList<>();
    private final Map<TestSlot, SlotGateways> gateways = new LinkedHashMap<>();
    private final List<String> notes = new ArrayList<>();

    /** By the wall clock, which unlike the recorder's goes on while this machine sleeps. */
    private final Instant startTime = Instant.now();

    private final LiveSettings settings;
    private final Locator locator;
    private final Consumer<String> operator;
    private final KeyPrefix prefix;
    private final PrimaryChanges changes;

    private record Part(LiveVariant variant, Stage stage, LiveLoad load) {}

    private LiveRun(List<LiveVariant> variants, LiveSettings settings, Locator locator, Consumer<String> operator) {
        this.settings = settings;
        this.locator = locator;
        this.operator = operator;
        prefix = new KeyPrefix(settings.keyPrefix());
        boolean isSpread = variants.stream().anyMatch(variant -> variant.place() == LiveVariant.Place.MANY_SLOTS);
        List<TestSlot> slots = TestSlot.choose(prefix.runPrefix(), locator.topology(), isSpread);
        Pace pace = new Pace(settings.rate());
        slots.forEach(slot -> gateways.put(slot, new SlotGateways(locator, slot.number(), pace)));
        changes = new PrimaryChanges(locator.topology(), slots, locator.isSharded());
        for (LiveVariant variant : variants) {
            Stage stage = new Stage(variant.name(), settings, recorder, gateways);
            parts.add(new Part(variant, stage, variant.load().apply(stage)));
        }
    }

    /**
     * @param chosen empty for the drill's default
     * @param operator is told when to act, and what the drill sees. Any thread may call it.
     * @param isStopped ends the clients' time early
     * @throws IOException if the drill cannot start
     */
    public static LiveResult run(
            LiveDrill drill,
            List<LiveVariant> chosen,
            LiveSettings settings,
            Consumer<String> operator,
            BooleanSupplier isStopped)
            throws IOException {
        try (Locator locator = Locator.open(settings.nodes(), settings.sentinelName())) {
            List<LiveVariant> variants = chosen.isEmpty() ? List.of(defaultOf(drill, locator)) : chosen;
            for (LiveVariant variant : variants) {
                Optional<String> lack = lackFor(variant, locator);
                if (lack.isPresent()) {
                    throw new IOException(drill.name() + ", variant " + variant.name() + ", needs " + lack.get());
                }
            }
            return new LiveRun(variants, settings, locator, operator).run(drill.name(), isStopped);
        }
    }

    private static LiveVariant defaultOf(LiveDrill drill, Locator locator) {
        return drill.variants().stream()
                .filter(variant -> lackFor(variant, locator).isEmpty())
                .findFirst()
                .orElse(drill.variants().get(0));
    }

    private static Optional<String> lackFor(LiveVariant variant, Locator locator) {
        return switch (variant.place()) {
            case PRIMARIES -> Optional.empty();
            case MANY_SLOTS -> locator.isSharded() ? Optional.empty() : Optional.of("a sharded cluster");
            case REPLICAS ->
                locator.topology().shards().stream()
                                .anyMatch(shard -> shard.replicas().isEmpty())
                        ? Optional.of("a replica of each primary. Name the replicas too")
                        : Optional.empty();
        };
    }

    private LiveResult run(String drill, BooleanSupplier isStopped) throws IOException {
        prefix.requireUnused(locator).ifPresent(notes::add);
        Duration ranFor;
        List<Event> outages;
        List<LiveTrial> trials;
        boolean isClean = true;
        try {
            prepare();
            ranFor = runClients(isStopped);
            long stoppedUs = recorder.nowUs();
            outages = gateways.values().stream()
                    .flatMap(slot -> slot.outages().until(stoppedUs).stream())
                    .toList();
            operator.accept("The clients have stopped. Reading back, judging, and deleting the keys.");
            trials = judge(outages);
        } finally {
            List<HostPort> strayPrimaries = locator.strayPrimaries();
            for (Part part : parts) {
                isClean &= part.stage.deleteKeys(strayPrimaries);
                part.stage.close();
            }
        }
        if (!isClean) {
            notes.add("Some keys under " + prefix.runPrefix() + " could not be deleted. Their TTL ends them within "
                    + (settings.keyLifetime().toMinutes() + 1) + " minutes.");
        }
        return new LiveResult(
                drill,
                settings,
                prefix.text(),
                ranFor,
                changes.failovers(),
                changes.moves(),
                outages,
                trials,
                isClean,
                notes);
    }

    private void prepare() throws IOException {
        for (Part part : parts) {
            try {
                part.stage.tryChores();
                part.load.prepare();
                part.stage.renewLifetimes();
            } catch (IOException e) {
                throw new IOException(
                        "variant " + part.variant.name() + " cannot run under the prefix " + prefix.text() + " here: "
                                + e.getMessage(),
                        e);
            }
        }
        locator.evictedKeys();
        NodeMap topology = locator.topology();
        long coveredShards = gateways.keySet().stream()
                .map(slot -> topology.ownerOf(slot.number()))
                .distinct()
                .count();
        if (coveredShards < topology.shards().size()) {
            notes.add("The drill had keys on only " + coveredShards + " of the "
                    + topology.shards().size() + " shards.");
        }
        operator.accept("Keys are under " + prefix.text() + ", and clients find the primary " + locator.method() + ".");
        for (NodeMap.ShardNodes shard : topology.shards()) {
            List<Integer> slots = gateways.keySet().stream()
                    .map(TestSlot::number)
                    .filter(shard.slots()::contains)
                    .toList();
            operator.accept(
                    locator.isSharded()
                            ? "The primary " + shard.primary() + " has the drill's slots " + slots + "."
                            : "The primary is " + shard.primary() + ".");
        }
        parts.forEach(
                part -> operator.accept("Variant " + part.variant.name() + ": " + part.variant.description() + "."));
    }

    private Duration runClients(BooleanSupplier isStopped) {
        long startUs = recorder.nowUs();
        try (ClientThreads helpers = new ClientThreads()) {
            helpers.add(() -> {
                look();
                Rig.pass(LOOK_INTERVAL);
            });
            AtomicInteger steps = new AtomicInteger();
            helpers.add(() -> {
                if (steps.incrementAndGet() % LOOKS_PER_RENEWAL == 0) {
                    parts.forEach(part -> part.stage.renewLifetimes());
                    locator.evictedKeys();
                }
                Rig.pass(LOOK_INTERVAL);
            });
            parts.forEach(part -> part.load.start());
            try {
                operator.accept("The clients are running for " + TimeSpans.format(settings.duration())
                        + ". Cause the failover now. Ctrl-C ends the drill early, and it still judges.");
                Polling.until(isStopped, settings.duration());
            } finally {
                parts.forEach(part -> part.load.stop());
            }
            return Duration.ofMillis((recorder.nowUs() - startUs) / 1000);
        }
    }

    private void look() {
        locator.look();
        changes.observe(locator.topology(), recorder.nowUs()).forEach(operator);
    }

    private List<LiveTrial> judge(List<Event> outages) {
        String problem = readBack();
        OptionalLong evicted = locator.evictedKeys();
        if (evicted.orElse(0) > 0) {
            notes.add("The servers evicted " + evicted.getAsLong() + " keys meanwhile. An evicted lock is free again.");
        }
        if (locator.seesRivalPrimary()) {
            notes.add("More than one node says that it is the primary. The drill read back from "
                    + locator.topology().primaries().get(0) + ", which its clients used last.");
        }
        if (changes.failovers() == 0 && !outages.isEmpty() && evicted.isEmpty()) {
            notes.add(
                    "There was an outage. This user may not run INFO, so a new server behind the same address goes unseen.");
        }
        History all = recorder.history();
        return parts.stream()
                .map(part -> judge(
                        part,
                        new History(Stream.of(part.stage.ownEvents(all), outages, changes.events())
                                .flatMap(List::stream)
                                .toList()),
                        problem,
                        evicted))
                .toList();
    }

    /** Returns why it failed, or null. */
    private @Nullable String readBack() {
        try {
            look();
            for (Part part : parts) {
                part.stage.awaitPrimaries(this::look);
            }
            look();
            int failoversBefore = changes.failovers();
            for (Part part : parts) {
                part.load.readBack();
            }
            look();
            if (changes.failovers() != failoversBefore) {
                return "the primary changed during the final read-back";
            }
            // A key may have been created again since its TTL was last renewed.
            parts.forEach(part -> part.stage.renewLifetimes());
            return Instant.now().isAfter(startTime.plus(settings.keyLifetime()))
                    ? "the drill was held up for so long that its keys may have expired"
                    : null;
        } catch (IOException e) {
            return "the final read-back failed: " + e.getMessage();
        }
    }

    private LiveTrial judge(Part part, History history, @Nullable String readBackProblem, OptionalLong evicted) {
        String problem = part.load.needsReadBack() ? readBackProblem : null;
        if (problem == null) {
            try {
                Findings findings = part.load.judge(history);
                if (findings.violations().isEmpty()) {
                    problem = readBackProblem;
                } else if (part.load.couldBeEviction() && evicted.orElse(1) > 0) {
                    problem = evicted.isPresent()
                            ? "keys are missing, but the servers have evicted keys, which looks the same"
                            : "keys are missing, but this user may not run INFO, which would tell loss from eviction";
                }
                if (problem == null) {
                    return new LiveTrial(part.variant, history, findings, null, doubtAbout(history));
                }
            } catch (InconclusiveException e) {
                problem = String.valueOf(e.getMessage());
            }
        }
        return new LiveTrial(part.variant, history, new Findings(), problem, null);
    }

    private static @Nullable String doubtAbout(History history) {
        List<Event> failovers = history.of(Event.Kind.REPAIR);
        if (failovers.isEmpty()) {
            return history.of(Event.Kind.MOVE).isEmpty() ? "no failover was seen" : null;
        }
        long lastUs = failovers.get(failovers.size() - 1).startUs();
        boolean wasServedSince = Stream.of(Event.Kind.WRITE, Event.Kind.READ, Event.Kind.HOLD)
                .flatMap(kind -> history.of(kind).stream())
                .anyMatch(event -> event.isOk() && event.startUs() > lastUs);
        return wasServedSince ? null : "these clients were not served after the last failover";
    }
}
