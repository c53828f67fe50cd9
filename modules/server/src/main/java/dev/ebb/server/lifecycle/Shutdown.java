package dev.ebb.server.lifecycle;

import dev.ebb.commands.Pauses;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An orderly stop: writes are paused, and then each step runs. If one fails, the server goes on as before. */
public final class Shutdown {
    private static final Logger LOG = LoggerFactory.getLogger(Shutdown.class);

    public enum Option {
        /** Saves the RDB file even if {@code save} has no rules. */
        SAVE,
        NOSAVE,
        /** Doesn't wait for replicas. */
        NOW,
        /** Stops even if a step fails. */
        FORCE
    }

    public interface Step {
        /** @param done takes the failure or null, at once or in a later turn */
        void run(Set<Option> options, Consumer<@Nullable IOException> done);
    }

    private final Pauses pauses;
    private final List<Step> steps = new ArrayList<>();
    private final List<Runnable> failureListeners = new ArrayList<>();
    /** Numbers the attempts, so that a step of an abandoned attempt is ignored when it finishes late. */
    private int attempt;

    private boolean underWay;
    private OptionalInt exitStatus = OptionalInt.empty();

    public Shutdown(Pauses pauses) {
        this.pauses = pauses;
    }

    /** Steps run in the order that they were added. */
    public void add(Step step) {
        steps.add(step);
    }

    /** Whether a shutdown with these options writes the RDB file. */
    public static boolean wantsSave(Set<Option> options, boolean hasSaveRules) {
        return options.contains(Option.SAVE) || (hasSaveRules && !options.contains(Option.NOSAVE));
    }

    /**
     * Starts over if an attempt is under way. It does nothing once the server is stopping, as the data may then hold half
     * of a script.
     *
     * @param cause who asked, for the log
     */
    public void begin(String cause, Set<Option> options, Runnable onFailure) {
        if (exitStatus.isPresent()) {
            return;
        }
        LOG.warn("Shutting down on {}", cause);
        failureListeners.add(onFailure);
        underWay = true;
        pauses.set(this, Pauses.Scope.WRITES);
        run(++attempt, 0, options);
    }

    public boolean isUnderWay() {
        return underWay;
    }

    /** Returns false if no shutdown was under way. */
    public boolean abort() {
        if (!underWay) {
            return false;
        }
        LOG.warn("The shutdown is called off");
        attempt++;
        underWay = false;
        pauses.set(this, Pauses.Scope.NONE);
        failureListeners.forEach(Runnable::run);
        failureListeners.clear();
        return true;
    }

    /**
     * Stops the server at the end of this turn, because it cannot go on. The steps are skipped, so nothing is saved.
     */
    public void fail(String reason) {
        LOG.error("Stopping: {}", reason);
        exitStatus = OptionalInt.of(1);
    }

    /**
     * Stops the server in the middle of a script. The steps are skipped, as they need the thread that the script holds.
     */
    public void halt(String cause) {
        LOG.warn("Shutting down on {}, in the middle of a script, whose writes are dropped", cause);
        exitStatus = OptionalInt.of(0);
    }

    /** Present once the server should stop. */
    public OptionalInt exitStatus() {
        return exitStatus;
    }

    private void run(int thisAttempt, int index, Set<Option> options) {
        if (index == steps.size()) {
            exitStatus = OptionalInt.of(exitStatus.orElse(0));
            return;
        }
        steps.get(index).run(options, failure -> {
            if (thisAttempt != attempt) {
                return;
            }
            if (failure == null || options.contains(Option.FORCE)) {
                run(thisAttempt, index + 1, options);
            } else {
                LOG.error(
                        "Not shutting down, as data would be lost: {}. SHUTDOWN FORCE stops anyway.",
                        failure.getMessage());
                abort();
            }
        });
    }
}
