package dev.ebb.server.simulation;

import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Turns the servers' log off during a test, as simulated faults would flood it. */
public final class SilentLog implements BeforeEachCallback, AfterEachCallback {
    private final Logger log = Logger.getLogger("dev.ebb");
    private @Nullable Level usualLevel;

    @Override
    public void beforeEach(ExtensionContext context) {
        usualLevel = log.getLevel();
        log.setUseParentHandlers(false);
        log.setLevel(Level.OFF);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        log.setUseParentHandlers(true);
        log.setLevel(usualLevel);
    }
}
