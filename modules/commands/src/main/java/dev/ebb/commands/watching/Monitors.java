package dev.ebb.commands.watching;

import static dev.ebb.commands.declaration.Flag.ADMIN;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.SKIP_MONITOR;
import static dev.ebb.commands.declaration.Flag.STALE;

import dev.ebb.base.bytes.Words;
import dev.ebb.base.settings.Directives;
import dev.ebb.commands.Call;
import dev.ebb.commands.CallObserver;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Executor;
import dev.ebb.commands.Session;
import dev.ebb.commands.SessionState;
import dev.ebb.commands.declaration.Group;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** MONITOR: every command as a line of text, to the clients that have asked. */
public final class Monitors implements CallObserver {
    private final Executor executor;
    private final Redaction redaction;
    private final Set<Session> watchers = new LinkedHashSet<>();

    public Monitors(Executor executor, Directives directives) {
        this.executor = executor;
        redaction = new Redaction(directives);
    }

    public List<Command.Declaration> all() {
        return List.of(Command.of("MONITOR")
                .summary("Streams every command that the server runs, administration aside.")
                .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                .handler(this::monitor));
    }

    /** A script is shown before the commands that it runs. */
    @Override
    public void starting(Call call) {
        if (call.command().group() == Group.SCRIPTING) {
            show(call);
        }
    }

    @Override
    public void ran(Call call, long nanos) {
        if (call.command().group() != Group.SCRIPTING && !call.command().has(SKIP_MONITOR)) {
            show(call);
        }
    }

    private void monitor(Call call) {
        if (!call.maySuspend()) {
            throw Errors.of("MONITOR isn't allowed for DENY BLOCKING client");
        }
        if (watchers.add(call.session())) {
            call.session().attach(new Watching(call.session()));
            executor.observe(this);
            call.reply().ok();
        }
    }

    private void show(Call call) {
        if (call.command().has(ADMIN)) {
            return;
        }
        long nowMs = call.keyspace().clock().liveMs();
        String line = String.format(
                Locale.ROOT,
                "%d.%03d000 [%d %s] %s",
                nowMs / 1000,
                nowMs % 1000,
                call.database().index(),
                sender(call),
                redaction.wordsOf(call).stream().map(Words::quote).collect(Collectors.joining(" ")));
        // Held back, since a watcher may be the sender, and in the middle of a reply.
        call.afterwards(() -> watchers.forEach(watcher -> watcher.send(replies -> replies.status(line))));
    }

    private static String sender(Call call) {
        if (call.session().id() != 0) {
            return call.session().peer().address();
        }
        return call.keyspace().rules().isApplying() ? "master" : "lua";
    }

    private final class Watching implements SessionState {
        private final Session session;

        Watching(Session session) {
            this.session = session;
        }

        @Override
        public void release() {
            watchers.remove(session);
            if (watchers.isEmpty()) {
                executor.stopObserving(Monitors.this);
            }
        }

        @Override
        public String flags() {
            return "O";
        }

        @Override
        public boolean excusesSilence() {
            return true;
        }
    }
}
