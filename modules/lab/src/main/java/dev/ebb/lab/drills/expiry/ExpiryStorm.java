package dev.ebb.lab.drills.expiry;

import dev.ebb.client.Client;
import dev.ebb.client.Info;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.ExpiryCost;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/** Many keys that reach their deadline together, while clients read another and the server's figures are sampled. */
final class ExpiryStorm {
    private static final int KEYS = 200_000;
    private static final String VALUE = "x".repeat(32);
    private static final String LASTING_KEY = "drill:lasting";
    private static final Duration TTL = Duration.ofMillis(600);
    private static final Duration AFTERMATH = Duration.ofMillis(800);
    private static final Duration SAMPLE_PERIOD = Duration.ofMillis(100);

    /** How long before the deadline the samples begin. */
    private static final Duration CALM = Duration.ofMillis(300);

    private final Rig rig;
    private final DrillSettings settings;
    private final RigNode server;
    private final Duration ttl;
    private final int keys;

    ExpiryStorm(Rig rig, DrillSettings settings, String... directives) {
        this.rig = rig;
        this.settings = settings;
        server = rig.node(1).with("--save", "").with(directives);
        ttl = settings.ttl().orElse(settings.scaled(TTL));
        keys = settings.scaled(KEYS);
    }

    /** @param hasJitter whether each deadline is put off by a random time of up to the TTL */
    void run(boolean hasJitter) throws IOException {
        rig.start(server);
        server.call("SET", LASTING_KEY, "1");
        try (Readers readers = new Readers(rig, settings, server, List.of(LASTING_KEY));
                Client monitor = server.connect()) {
            // The first INFO is slow, and would pass for part of the storm.
            monitor.call("INFO");
            long deadlineUs = fill(hasJitter ? ttl.toMillis() : 0);
            passUntil(deadlineUs - micros(CALM));
            sampleUntil(
                    deadlineUs + micros(ttl.plus(settings.scaled(AFTERMATH)).plus(SAMPLE_PERIOD)), monitor, readers);
        }
    }

    /** Returns the first deadline. Deadlines are set in a second pass, as the first shows how long that will take. */
    private long fill(long jitterMs) throws IOException {
        long startUs = rig.recorder().nowUs();
        server.callMany(keys, i -> List.of("SET", "drill:" + i, VALUE));
        long filledUs = rig.recorder().nowUs();
        long leadUs = filledUs - startUs + Math.max(micros(ttl), micros(CALM));
        long deadlineMs = System.currentTimeMillis() + leadUs / 1000;
        SplittableRandom random = new SplittableRandom(settings.seed());
        server.callMany(
                keys,
                i -> List.of("PEXPIREAT", "drill:" + i, Long.toString(deadlineMs + random.nextLong(jitterMs + 1))));
        rig.recorder()
                .add(new Event(
                        server.name(),
                        Event.Kind.LIFETIME,
                        "all keys",
                        Event.NONE,
                        startUs,
                        filledUs + leadUs,
                        Event.Outcome.OK));
        return filledUs + leadUs;
    }

    private void sampleUntil(long endUs, Client monitor, Readers readers) throws IOException {
        double lastCpuUs = cpuUs(monitor.info());
        long lastUs = rig.recorder().nowUs();
        readers.takeSlowestUs();
        do {
            passUntil(lastUs + micros(SAMPLE_PERIOD));
            Info info = monitor.info();
            long nowUs = rig.recorder().nowUs();
            sample("slowest_read_us", readers.takeSlowestUs());
            sample(ExpiryCost.MEMORY, info.number("used_memory") / 1024);
            sample(ExpiryCost.CPU, Math.round(100 * (cpuUs(info) - lastCpuUs) / (double) (nowUs - lastUs)));
            sample(ExpiryCost.KEYS, info.parts("db0").number("expires"));
            lastCpuUs = cpuUs(info);
            lastUs = nowUs;
        } while (lastUs < endUs);
    }

    private void sample(String measure, long value) {
        rig.recorder().addNow(server.name(), Event.Kind.SAMPLE, measure, value);
    }

    private void passUntil(long timeUs) {
        Rig.pass(Duration.of(timeUs - rig.recorder().nowUs(), ChronoUnit.MICROS));
    }

    private static double cpuUs(Info info) {
        return 1e6 * info.cpuSeconds();
    }

    private static long micros(Duration time) {
        return TimeUnit.MICROSECONDS.convert(time);
    }
}
