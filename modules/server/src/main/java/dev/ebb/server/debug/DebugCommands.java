package dev.ebb.server.debug;

import static dev.ebb.commands.declaration.Flag.ADMIN;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.STALE;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.digest.Digests;
import dev.ebb.keyspace.expiry.ActiveExpiry;
import dev.ebb.server.config.Allowance;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Tools for tests. They can stall a server or replace its data, so they are off by default. */
public final class DebugCommands {
    private static final String NOT_ALLOWED =
            "DEBUG command not allowed. If the enable-debug-command option is set to \"local\", you can run it from a"
                    + " local connection, otherwise you need to set this option in the configuration file, and then restart the server.";
    private static final int LONGEST_SLEEP_SECONDS = 3600;

    private final ActiveExpiry expiry;
    private final Directive<Allowance> access;

    public DebugCommands(ActiveExpiry expiry, Directives directives) {
        this.expiry = expiry;
        access = directives
                .choice(
                        "enable-debug-command",
                        Allowance.NO,
                        "Who may run DEBUG: nobody, every client, or those on loopback or a Unix socket.")
                .fixedAtStart();
    }

    public List<Command.Declaration> all() {
        return List.of(
                debug("SLEEP seconds", "Stops the whole server for so long.", DebugCommands::sleep),
                debug(
                        "SET-ACTIVE-EXPIRE <0 | 1>",
                        "Turns the background search for expired keys off or on.",
                        this::setActiveExpire),
                debug("DIGEST", "Returns a fingerprint of all the data.", DebugCommands::digest),
                debug(
                        "DIGEST-VALUE [key ...]",
                        "Returns a fingerprint of each key's value.",
                        DebugCommands::digestValues));
    }

    /** Puts a subcommand's handler under {@code enable-debug-command}. */
    public Consumer<Call> ifAllowed(Consumer<Call> handler) {
        return call -> {
            if (!access.get().includes(call.session().peer())) {
                throw Errors.of(NOT_ALLOWED);
            }
            handler.accept(call);
        };
    }

    private Command.Declaration debug(String usage, String summary, Consumer<Call> handler) {
        return Command.of("DEBUG|" + usage)
                .summary(summary)
                .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                .handler(ifAllowed(handler));
    }

    private static void sleep(Call call) {
        double seconds = call.real(2);
        if (seconds < 0 || seconds > LONGEST_SLEEP_SECONDS) {
            throw Errors.outOfRange(0, LONGEST_SLEEP_SECONDS);
        }
        try {
            TimeUnit.NANOSECONDS.sleep(Math.round(seconds * TimeUnit.SECONDS.toNanos(1)));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        call.reply().ok();
    }

    private void setActiveExpire(Call call) {
        expiry.setEnabled(call.integer(2) != 0);
        call.reply().ok();
    }

    private static void digest(Call call) {
        call.reply().status(Digests.ofVisible(call.keyspace()).toHex());
    }

    private static void digestValues(Call call) {
        call.reply().array(call.size() - 2);
        for (Slice key : call.wordsFrom(2)) {
            call.reply()
                    .status(Digests.ofValue(call.keyspace(), call.database(), key)
                            .toHex());
        }
    }
}
