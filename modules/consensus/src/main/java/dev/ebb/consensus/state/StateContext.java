package dev.ebb.consensus.state;

import dev.ebb.base.io.Disk;
import dev.ebb.base.settings.Directives;
import dev.ebb.server.engine.Engine;
import java.nio.file.Path;
import java.util.concurrent.Executor;

/**
 * What {@link SharedState} gets of its server.
 *
 * @param editionFile where this node keeps the users and settings that it had in force, for its next start
 * @param loop runs a task on the server's thread, and causes a turn
 */
public record StateContext(Engine engine, Directives directives, Disk disk, Path editionFile, Executor loop) {
    /** Its name in the group's folder. */
    public static final String EDITION_FILE = "last-state";
}
