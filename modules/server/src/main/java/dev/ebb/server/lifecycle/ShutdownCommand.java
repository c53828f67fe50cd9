package dev.ebb.server.lifecycle;

import static dev.ebb.commands.declaration.Flag.ADMIN;
import static dev.ebb.commands.declaration.Flag.ALLOW_BUSY;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.NO_MULTI;
import static dev.ebb.commands.declaration.Flag.STALE;
import static java.util.stream.Collectors.joining;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Restrictions;
import dev.ebb.commands.Suspension;
import dev.ebb.commands.clients.ClientFields;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** SHUTDOWN, which replies only when it fails. */
public final class ShutdownCommand {
    private final Shutdown shutdown;

    private final Restrictions restrictions;

    public ShutdownCommand(Shutdown shutdown, Restrictions restrictions) {
        this.restrictions = restrictions;
        this.shutdown = shutdown;
    }

    public List<Command.Declaration> all() {
        return List.of(Command.of("SHUTDOWN [NOSAVE | SAVE] [NOW] [FORCE] [ABORT]")
                .summary("Flushes the AOF, saves the RDB file if `save` has rules, and stops the server.")
                .flags(ADMIN, NOSCRIPT, LOADING, STALE, NO_MULTI, ALLOW_BUSY)
                .handler(this::shutdown));
    }

    private void shutdown(Call call) {
        if (call.size() == 2 && call.is(1, "abort")) {
            if (!shutdown.abort()) {
                throw Errors.of("No shutdown in progress.");
            }
            call.reply().ok();
            return;
        }
        Set<Shutdown.Option> options = options(call);
        String busy = restrictions.error(Restrictions.Kind.BUSY);
        if (busy != null && !options.contains(Shutdown.Option.NOSAVE)) {
            throw new CommandException(busy);
        }
        String cause = describe(call, options);
        Suspension stopping = call.suspend();
        if (busy != null) {
            shutdown.halt(cause);
            return;
        }
        call.afterwards(() -> shutdown.begin(
                cause,
                options,
                () -> stopping.resume(reply -> reply.error("ERR Errors trying to SHUTDOWN. Check logs."))));
    }

    /**
     * Describes the request for the log, for example {@code SHUTDOWN NOSAVE from id=7 addr=127.0.0.1:50000
     * name=deploy}.
     */
    private static String describe(Call call, Set<Shutdown.Option> options) {
        String client = new ClientFields(call.session(), call.keyspace().clock().nowMs()).line();
        return options.stream().map(option -> " " + option).collect(joining("", "SHUTDOWN", " from "))
                + Stream.of(client.strip().split(" "))
                        .filter(field -> field.matches("(id|addr|name|user)=.+"))
                        .collect(joining(" "));
    }

    private static Set<Shutdown.Option> options(Call call) {
        Set<Shutdown.Option> options = EnumSet.noneOf(Shutdown.Option.class);
        for (Slice word : call.wordsFrom(1)) {
            options.add(Stream.of(Shutdown.Option.values())
                    .filter(option -> word.is(Syntaxes.spell(option)))
                    .findFirst()
                    .orElseThrow(Errors::syntax));
        }
        if (options.containsAll(Set.of(Shutdown.Option.SAVE, Shutdown.Option.NOSAVE))) {
            throw Errors.syntax();
        }
        return options;
    }
}
