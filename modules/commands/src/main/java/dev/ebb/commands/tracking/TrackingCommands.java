package dev.ebb.commands.tracking;

import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Executor;
import dev.ebb.resp.RespWriter;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The subcommands of CLIENT for client-side caching. */
public final class TrackingCommands {
    private static final long NOT_TRACKING = -1;

    private final Tracking tracking;
    private final Executor executor;

    public TrackingCommands(Tracking tracking, Executor executor) {
        this.tracking = tracking;
        this.executor = executor;
    }

    public List<Command.Declaration> all() {
        return List.of(
                Command.of(
                                "CLIENT|TRACKING <ON | OFF> [REDIRECT client-id] [PREFIX prefix [PREFIX prefix ...]] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]")
                        .summary("Starts or stops telling this client when keys that it may have cached change.")
                        .flags(NOSCRIPT, LOADING, STALE, UNGATED)
                        .handler(this::tracking),
                Command.of("CLIENT|CACHING <YES | NO>")
                        .summary("Tracks the next command's keys under OPTIN, or leaves them out under OPTOUT.")
                        .flags(NOSCRIPT, LOADING, STALE, UNGATED)
                        .handler(TrackingCommands::caching),
                Command.of("CLIENT|GETREDIR")
                        .summary(
                                "Returns the client that gets this one's invalidations: 0 for itself, -1 with no tracking.")
                        .flags(NOSCRIPT, LOADING, STALE, UNGATED)
                        .handler(call ->
                                call.reply().integer(redirectId(call.session().state(Tracker.class)))),
                Command.of("CLIENT|TRACKINGINFO")
                        .summary("Describes this client's tracking.")
                        .flags(NOSCRIPT, LOADING, STALE, UNGATED)
                        .handler(TrackingCommands::trackinginfo));
    }

    private void tracking(Call call) {
        TrackingOptions options = TrackingOptions.parse(call, executor.clients().keySet());
        switch (call.keyword(2)) {
            case "on" -> {
                options.checkAgainst(call.session().state(Tracker.class));
                tracking.enable(call.session(), options);
            }
            case "off" -> call.session().detach(Tracker.class);
            default -> throw Errors.syntax();
        }
        call.reply().ok();
    }

    private static void caching(Call call) {
        Tracker tracker = call.session().state(Tracker.class);
        if (tracker == null) {
            throw Errors.of(
                    "CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled");
        }
        Mode needed = switch (call.keyword(2)) {
            case "yes" -> Mode.OPTIN;
            case "no" -> Mode.OPTOUT;
            default -> throw Errors.syntax();
        };
        if (tracker.mode() != needed) {
            throw Errors.of("CLIENT CACHING " + call.text(2).toUpperCase(Locale.ROOT)
                    + " is only valid when tracking is enabled in " + needed + " mode.");
        }
        tracker.exceptNextCommand();
        call.reply().ok();
    }

    private static void trackinginfo(Call call) {
        Tracker tracker = call.session().state(Tracker.class);
        List<String> flags = tracker == null ? List.of("off") : tracker.flagWords();
        RespWriter reply = call.reply();
        reply.map(3);
        reply.bulk("flags");
        reply.set(flags.size());
        flags.forEach(reply::bulk);
        reply.bulk("redirect");
        reply.integer(redirectId(tracker));
        reply.bulk("prefixes");
        reply.bulks(tracker == null ? List.of() : tracker.prefixes());
    }

    private static long redirectId(@Nullable Tracker tracker) {
        return tracker == null ? NOT_TRACKING : tracker.redirectId();
    }
}
