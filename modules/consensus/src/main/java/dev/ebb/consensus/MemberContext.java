package dev.ebb.consensus;

import dev.ebb.base.io.Disk;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.stats.Statistics;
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
    StateContext forState() {
        return new StateContext(
                engine, directives, disk, stagedSnapshot.resolveSibling(StateContext.EDITION_FILE), loop);
    }
}
