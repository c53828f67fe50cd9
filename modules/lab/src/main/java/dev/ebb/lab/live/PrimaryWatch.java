package dev.ebb.lab.live;

import dev.ebb.lab.discovery.Locator;
import dev.ebb.lab.rig.ClientThreads;
import dev.ebb.lab.rig.Rig;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * Asks a deployment where its primaries are, records each change, and tells the operator of it.
 *
 * @param clockUs gives the changes their times
 */
record PrimaryWatch(Locator locator, PrimaryChanges changes, LongSupplier clockUs, Consumer<String> operator) {
    static final Duration POLL_INTERVAL = Duration.ofMillis(200);

    /** Keeps polling until these threads are closed. */
    void pollOn(ClientThreads threads) {
        threads.add(() -> {
            poll();
            Rig.pass(POLL_INTERVAL);
        });
    }

    void poll() {
        locator.look();
        changes.observe(locator.topology(), clockUs.getAsLong()).forEach(operator);
    }
}
