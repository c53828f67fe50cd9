package dev.ebb.lab.drills.eviction;

import dev.ebb.lab.drill.Drill;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.drill.Variant;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.EvictedKeys;
import dev.ebb.lab.history.HitRatio;
import dev.ebb.lab.rig.Actor;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

public final class EvictionDrill implements Drill {
    private static final List<String> POLICIES = List.of(
            "allkeys-lru",
            "allkeys-lfu",
            "allkeys-random",
            "volatile-lru",
            "volatile-lfu",
            "volatile-random",
            "volatile-ttl",
            "noeviction");
    private static final HitRatio SKEWED = new HitRatio("skewed");
    private static final HitRatio SCANS = new HitRatio("scans");

    private static final int KEYS = 20_000;
    private static final double SKEW = 0.9;
    private static final int CAPACITY = 2000;
    private static final int LASTING_KEYS = 100;
    private static final Duration TTL = Duration.ofHours(1);

    /** A round is a thousand requests. The first fill the cache, and are not counted. */
    private static final int WARM_UP_ROUNDS = 6;

    private static final int ROUNDS = 24;
    private static final int ROUNDS_PER_SCAN = 6;

    /** LRU tells time in whole seconds, so a trace played at full speed would leave it blind. */
    private static final Duration ROUND = Duration.ofMillis(140);

    @Override
    public String name() {
        return "eviction";
    }

    @Override
    public String summary() {
        return "The eight policies' hit ratios on a skewed trace, and on the same with scans.";
    }

    @Override
    public String lesson() {
        return """
                LFU keeps the popular keys through a scan, which flushes the others. LRU tells time in whole seconds, so it does
                better in a cache that turns over more slowly than this one. The volatile policies spare keys with no deadline.
                noeviction keeps what came first and refuses the rest, which works only while the same keys stay popular.""";
    }

    @Override
    public List<Variant> variants(DrillSettings settings) {
        return POLICIES.stream()
                .map(policy -> Variant.measurement(
                        policy,
                        "a cache with room for a tenth of the keys",
                        rig -> play(rig, settings, policy),
                        SKEWED.and(SCANS).and(new EvictedKeys(!policy.startsWith("allkeys")))))
                .toList();
    }

    /** Two servers get the same requests side by side, and one of them the scans as well, whose misses don't count. */
    private static void play(Rig rig, DrillSettings settings, String policy) throws IOException {
        RigNode calm = rig.node(1).with("--save", "", "--maxmemory-policy", policy);
        RigNode scanned = rig.node(2).with("--save", "", "--maxmemory-policy", policy);
        rig.start(calm, scanned);
        Zipf popularity = new Zipf(KEYS, SKEW, settings.seed());
        try (Cache calmCache = cacheOn(calm, settings);
                Cache scannedCache = cacheOn(scanned, settings)) {
            List<String> warmUp = draw(popularity, WARM_UP_ROUNDS * HitRatio.REQUESTS_PER_SAMPLE);
            calmCache.request(warmUp);
            scannedCache.request(warmUp);
            long startNanos = System.nanoTime();
            for (int round = 0; round < Math.max(2, settings.scaled(ROUNDS)); round++) {
                Rig.pass(ROUND.multipliedBy(round).minusNanos(System.nanoTime() - startNanos));
                if (round % ROUNDS_PER_SCAN == 1) {
                    scannedCache.request(scan(round));
                }
                List<String> requests = draw(popularity, HitRatio.REQUESTS_PER_SAMPLE);
                sample(rig, calm, SKEWED.measure(), calmCache.request(requests));
                sample(rig, scanned, SCANS.measure(), scannedCache.request(requests));
            }
            sample(rig, scanned, EvictedKeys.REFUSED, scannedCache.refusedWrites());
        }
        try (Actor reader = new Actor("client-1", rig.recorder(), () -> scanned, Rig.PATIENCE)) {
            IntStream.range(0, LASTING_KEYS).forEach(i -> reader.read(lastingKey(i)));
        }
    }

    private static Cache cacheOn(RigNode server, DrillSettings settings) throws IOException {
        server.callMany(LASTING_KEYS, i -> List.of("SET", lastingKey(i), "1"));
        return new Cache(server, CAPACITY, settings.ttl().orElse(TTL));
    }

    private static List<String> draw(Zipf popularity, int count) {
        return Stream.generate(() -> "drill:item:" + popularity.next())
                .limit(count)
                .toList();
    }

    /** As many keys as the cache holds, none of which is asked for again. */
    private static List<String> scan(int round) {
        return IntStream.range(0, CAPACITY)
                .mapToObj(i -> "drill:scan:" + round + ":" + i)
                .toList();
    }

    private static String lastingKey(int number) {
        return "drill:lasting:" + number;
    }

    private static void sample(Rig rig, RigNode server, String measure, long value) {
        rig.recorder().addNow(server.name(), Event.Kind.SAMPLE, measure, value);
    }
}
