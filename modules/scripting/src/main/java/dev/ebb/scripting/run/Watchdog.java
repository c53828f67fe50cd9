package dev.ebb.scripting.run;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.Call;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Restrictions;
import dev.ebb.keyspace.ExpiryPermissions;
import dev.ebb.scripting.vm.Abort;
import dev.ebb.scripting.vm.Headroom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches the time of the running script. Past the threshold, it lets the server answer others, who may kill it. */
public final class Watchdog {
    private static final Logger LOG = LoggerFactory.getLogger(Watchdog.class);
    private static final long LOAD_LIMIT_MS = 500;

    private final ExpiryPermissions permissions;
    private final Clock clock;
    private final Restrictions restrictions;
    private final Directive<Long> thresholdMs;
    private final Runnable whileBusy;
    private @Nullable Run run;
    private long startMs;
    private long lastServedMs;
    private boolean busy;
    private boolean killed;

    public Watchdog(
            Clock clock,
            ExpiryPermissions permissions,
            Restrictions restrictions,
            Runnable whileBusy,
            Directives directives) {
        this.permissions = permissions;
        this.clock = clock;
        this.restrictions = restrictions;
        this.whileBusy = whileBusy;
        thresholdMs = directives
                .declare(
                        "busy-reply-threshold",
                        Syntaxes.longInteger(0, Long.MAX_VALUE),
                        5000L,
                        "Milliseconds that a script may run before other clients are told BUSY, and may kill it. 0 is never.")
                .alias("lua-time-limit");
        restrictions.add(Restrictions.Kind.BUSY, () -> busy, this::busyError);
    }

    public @Nullable Run run() {
        return run;
    }

    public long elapsedMs() {
        return clock.monotonicMs() - startMs;
    }

    /** SCRIPT KILL or FUNCTION KILL. */
    public void kill(Call call, Script.Kind kind) {
        if (run == null) {
            throw new CommandException("NOTBUSY No scripts in execution right now.");
        }
        if (run.hasWritten) {
            throw new CommandException(
                    "UNKILLABLE Sorry the script already executed write commands against the dataset."
                            + " You can either wait the script termination or kill the server in a hard way using the"
                            + " SHUTDOWN NOSAVE command.");
        }
        if (run.script().kind() != kind) {
            throw new CommandException(busyError());
        }
        killed = true;
        call.reply().ok();
    }

    /** @param started null for a library that is being loaded */
    void begin(@Nullable Run started) {
        run = started;
        startMs = clock.monotonicMs();
    }

    void end() {
        run = null;
        killed = false;
        if (busy) {
            busy = false;
            restrictions.refresh();
        }
    }

    void pulse() {
        // A replayed script has to run to its end, however long it takes.
        if (permissions.isApplying()) {
            return;
        }
        long nowMs = clock.monotonicMs();
        Run current = run;
        if (current == null) {
            if (nowMs - startMs > LOAD_LIMIT_MS) {
                throw new Abort("ERR FUNCTION LOAD timeout");
            }
        } else if (thresholdMs.get() > 0 && nowMs - startMs >= thresholdMs.get() && nowMs != lastServedMs) {
            lastServedMs = nowMs;
            serveOthers(current.script());
        }
    }

    private void serveOthers(Script script) {
        Headroom.check();
        if (!busy) {
            LOG.warn(
                    "{} has run for {} ms. {} KILL stops it, unless it has written.",
                    script.name(),
                    elapsedMs(),
                    script.kind());
            busy = true;
        }
        try {
            whileBusy.run();
        } catch (RuntimeException e) {
            throw new Abort(e);
        }
        if (killed) {
            throw new Abort("ERR Script killed by user with " + script.kind() + " KILL...");
        }
    }

    private String busyError() {
        return "BUSY Redis is busy running a script. You can only call "
                + requireNonNull(run).script().kind() + " KILL or SHUTDOWN NOSAVE.";
    }
}
