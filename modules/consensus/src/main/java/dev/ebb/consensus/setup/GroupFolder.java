package dev.ebb.consensus.setup;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.io.Disk;
import dev.ebb.consensus.storage.Seed;
import dev.ebb.server.host.DataFolder;
import dev.ebb.server.plugin.PluginContext;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The folder {@code consensus} in {@code dir}, which holds the Raft log and its snapshot.
 *
 * @param seed what a new group is to start from
 */
public record GroupFolder(Path path, Seed seed) {
    private static final Path NAME = Path.of("consensus");

    /** A snapshot that has yet to be published. */
    public static final Path STAGED = NAME.resolve("staged.rdb");

    private static final Logger LOG = LoggerFactory.getLogger(GroupFolder.class);

    /** A server that is in no group would come up without the group's data. */
    public static void checkAbsent(DataFolder dir) throws IOException {
        if (dir.exists(NAME)) {
            throw new IOException(dir.describe(NAME)
                    + " holds the data of a consensus group, and consensus-peers is not set. Set it; or, to leave"
                    + " the group, SAVE on the leader, and move that folder away");
        }
    }

    /** @param mayFound whether this node is the first peer */
    public static GroupFolder open(PluginContext context, boolean mayFound) throws IOException {
        DataFolder dir = context.folder();
        Path rdb = context.engine().rdb().file();
        boolean isNew = !dir.exists(NAME);
        if (isNew && mayFound) {
            checkHasNoAof(context);
        }
        if (isNew && !mayFound && dir.exists(rdb)) {
            LOG.warn("{} is not loaded: a new group starts from the first peer's RDB file", dir.describe(rdb));
        }
        dir.claim(NAME);
        dir.createFolder(NAME);
        dir.syncFolder(Disk.ROOT);
        return new GroupFolder(
                dir.locate(NAME),
                new Seed(dir.locate(rdb), context.engine().keyspace().databaseCount()));
    }

    /** An AOF is a folder, or a single file if Redis 6 or older wrote it. */
    private static void checkHasNoAof(PluginContext context) throws IOException {
        for (String directive : List.of("appenddirname", "appendfilename")) {
            Path aof = Path.of(
                    requireNonNull(context.directives().find(directive)).words().get(0));
            if (context.folder().exists(aof)) {
                throw new IOException("A group starts from an RDB file, and "
                        + context.folder().describe(aof)
                        + " may hold newer data. Start without consensus-peers and with appendonly yes, send SAVE,"
                        + " stop, and move the AOF away");
            }
        }
    }
}
