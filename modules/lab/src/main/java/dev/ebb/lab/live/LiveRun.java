package dev.ebb.lab.live;

import dev.ebb.client.HostPort;
import dev.ebb.client.Polling;
import dev.ebb.lab.discovery.Locator;
import dev.ebb.lab.discovery.NodeMap;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.History;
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
    /** TTLs are renewed by a thread that takes short steps, so that it can be stopped at any time. */
    private static final int STEPS_PER_RENEWAL = 10;

    private final Recorder recorder = new Recorder();
    private final List<VariantRun> runs = new ArrayList<>();
    private final Map<TestSlot, SlotGateways> gateways = new LinkedHashMap<>();
    private final List<String> notes = new ArrayList<>();

    /** By the wall clock, which unlike the recorder's goes on while this machine sleeps. */
    private final Instant startTime = Instant.now();

    private final LiveSettings settings;
    private final Locator locator;
    private final Consumer<String> operator;
    private final KeyPrefix prefix;
    private final PrimaryChanges changes;
    private final PrimaryWatch watch;

    private record VariantRun(LiveVariant variant, VariantContext context, LiveLoad load) {}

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
        watch = new PrimaryWatch(locator, changes, recorder::nowUs, operator);
        for (LiveVariant variant : variants) {
            VariantContext context = new VariantContext(variant.name(), settings, recorder, gateways);
            runs.add(new VariantRun(variant, context, variant.load().apply(context)));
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
            List<LiveVariant> variants = drill.variantsToRun(chosen, locator);
            return new LiveRun(variants, settings, locator, operator).run(drill.name(), isStopped);
        }
    }

    private LiveResult run(String drill, BooleanSupplier isStopped) throws IOException {
        prefix.requireUnused(locator).ifPresent(notes::add);
        Duration ranFor;
        List<Event> outages;
        List<LiveTrial> trials;
        boolean isClean = true;
        try {
            prepare();
            announce();
            ranFor = runClients(isStopped);
            long stoppedUs = recorder.nowUs();
            outages = gateways.values().stream()
                    .flatMap(slot -> slot.outages().until(stoppedUs).stream())
                    .toList();
            operator.accept("The clients have stopped. Reading back, judging, and deleting the keys.");
            trials = judge(outages);
        } finally {
            List<HostPort> strayPrimaries = locator.strayPrimaries();
            for (VariantRun run : runs) {
                isClean &= run.context.deleteKeys(strayPrimaries);
                run.context.close();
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
        for (VariantRun run : runs) {
            try {
                run.context.tryHousekeeping();
                run.load.prepare();
                run.context.renewLifetimes();
            } catch (IOException e) {
                throw new IOException(
                        "variant " + run.variant.name() + " cannot run under the prefix " + prefix.text() + " here: "
                                + e.getMessage(),
                        e);
            }
        }
        locator.sampleEvictions();
    }

    /** Tells the operator what is about to run, and which primaries it has keys on. */
    private void announce() {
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
        runs.forEach(run -> operator.accept("Variant " + run.variant.name() + ": " + run.variant.description() + "."));
    }

    private Duration runClients(BooleanSupplier isStopped) {
        long startUs = recorder.nowUs();
        try (ClientThreads helpers = new ClientThreads()) {
            watch.pollOn(helpers);
            AtomicInteger steps = new AtomicInteger();
            helpers.add(() -> {
                if (steps.incrementAndGet() % STEPS_PER_RENEWAL == 0) {
                    runs.forEach(run -> run.context.renewLifetimes());
                    locator.sampleEvictions();
                }
                Rig.pass(PrimaryWatch.POLL_INTERVAL);
            });
            runs.forEach(run -> run.load.start());
            try {
                operator.accept("The clients are running for " + TimeSpans.format(settings.duration())
                        + ". Cause the failover now. Ctrl-C ends the drill early, and it still judges.");
                Polling.until(isStopped::getAsBoolean, settings.duration());
            } finally {
                runs.forEach(run -> run.load.stop());
            }
            return Duration.ofMillis((recorder.nowUs() - startUs) / 1000);
        }
    }

    private List<LiveTrial> judge(List<Event> outages) {
        String readBackFailure = readBack();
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
        TrialJudge judge = new TrialJudge(readBackFailure, evicted);
        History all = recorder.history();
        List<LiveTrial> trials = new ArrayList<>();
        for (VariantRun run : runs) {
            List<Event> events = Stream.of(run.context.ownEvents(all), outages, changes.events())
                    .flatMap(List::stream)
                    .toList();
            trials.add(judge.judge(run.variant, run.load, new History(events)));
        }
        return trials;
    }

    /** Returns why it failed, or null. */
    private @Nullable String readBack() {
        try {
            watch.poll();
            for (VariantRun run : runs) {
                run.context.awaitPrimaries(watch::poll);
            }
            watch.poll();
            int failoversBefore = changes.failovers();
            for (VariantRun run : runs) {
                run.load.readBack();
            }
            watch.poll();
            if (changes.failovers() != failoversBefore) {
                return "the primary changed during the final read-back";
            }
            // A key may have been created again since its TTL was last renewed.
            runs.forEach(run -> run.context.renewLifetimes());
            return Instant.now().isAfter(startTime.plus(settings.keyLifetime()))
                    ? "the drill was held up for so long that its keys may have expired"
                    : null;
        } catch (IOException e) {
            return "the final read-back failed: " + e.getMessage();
        }
    }
}
