package dev.ebb.keyspace.expiry;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;

/** The directives of active expiry. */
final class ExpirySettings {
    enum Strategy {
        PERIODIC,
        TIMER,
        LAZY
    }

    final Directive<Strategy> strategy;
    final Directive<Integer> hz;
    final Directive<Integer> samples;
    final Directive<Integer> stalePercent;

    /** How many keys the timer deletes between two readings of the clock. */
    final int keysPerBatch;

    private final Directive<Integer> sliceMicros;

    ExpirySettings(Directives directives) {
        strategy = directives.choice(
                "expire-strategy",
                Strategy.PERIODIC,
                "How a primary finds expired keys that nobody touches: `periodic` samples them, `timer` takes them in"
                        + " deadline order as they fall due, `lazy` leaves them.");
        keysPerBatch = directives.threshold("expired-keys-per-batch", 1, 16);
        hz = directives.integer(
                "hz", 10, 1, 500, "How many times a second `periodic` expiry starts a search for expired keys.");
        samples = directives.integer(
                "active-expire-samples",
                20,
                1,
                1000,
                "How many keys with deadlines `periodic` expiry checks in one sample.");
        stalePercent = directives.integer(
                "active-expire-stale-percent",
                25,
                0,
                100,
                "`periodic` expiry samples a database again while more than this percentage of the last sample had expired.");
        // In a mass expiry, clients' 99th percentile is about two slices. At 1000, keys are reclaimed no faster.
        sliceMicros = directives.integer(
                "active-expire-slice-us",
                500,
                10,
                1_000_000,
                "The microseconds that background expiry may run before clients are served again. At 25000 it stalls clients as Redis does.");
    }

    long sliceNanos() {
        return sliceMicros.get() * 1000L;
    }
}
