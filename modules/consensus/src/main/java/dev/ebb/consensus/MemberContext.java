package dev.ebb.consensus;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.io.Disk;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Clock;
import dev.ebb.consensus.state.StateContext;
import dev.ebb.server.clients.Clients;
import dev.ebb.server.engine.Engine;
import dev.ebb.server.lifecycle.Shutdown;
import java.nio.file.Path;
import java.util.concurrent.Executor;

/**
 * What a member gets of its server. None of it is a socket or a thread, so that the simulation can run members too.
 *
 * @param stagedSnapshot where a snapshot waits until it becomes the checkpoint
 * @param loop runs a task on the server's thread, and causes a turn
 */
public record MemberContext(
        Engine engine,
        Clients clients,
        Shutdown shutdown,
        Directives directives,
        Statistics statistics,
        Disk disk,
        Path stagedSnapshot,
        Executor loop) {
    Clock clock() {
        return engine.keyspace().clock();
    }

    /** Looks up a directive that another module has declared. */
    Directive<?> directive(String name) {
        return requireNonNull(directives.find(name));
    }

    /** Causes another turn, for work that this one has made possible too late to do it. */
    void wake() {
        loop.execute(() -> {});
    }

    StateContext forState() {
        return new StateContext(
                engine, directives, disk, stagedSnapshot.resolveSibling(StateContext.EDITION_FILE), loop);
    }
}
