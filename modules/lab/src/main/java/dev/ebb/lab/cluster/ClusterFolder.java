package dev.ebb.lab.cluster;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.ebb.lab.links.LinkFaults;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * All that a cluster keeps between commands.
 *
 * <pre>
 * nodes.properties     the roster; gone after "down"
 * faults.properties    the faults in force; gone after "down"
 * primary.properties   the node that was the primary last
 * shards.properties    the layout, if it is sharded
 * lock                 held by a command that changes the cluster
 * node-1/              a node's data; likewise sentinel-1/
 * node-1.log           its output; likewise sentinel-1.log and proxy.log
 * </pre>
 */
final class ClusterFolder {
    static final String LOG_SUFFIX = ".log";

    private final Path path;

    ClusterFolder(Path path) {
        this.path = path.toAbsolutePath().normalize();
    }

    Path path() {
        return path;
    }

    Path dataOf(String member) {
        return path.resolve(member);
    }

    boolean holdsDataOf(String node) {
        return Stream.of("consensus", "appendonlydir", "dump.rdb")
                .map(dataOf(node)::resolve)
                .anyMatch(Files::exists);
    }

    Path logOf(String member) {
        return path.resolve(member + LOG_SUFFIX);
    }

    PropertiesFile<Roster> roster() {
        return new PropertiesFile<>(path.resolve("nodes.properties"), new RosterFormat(), Roster.EMPTY);
    }

    PropertiesFile<LinkFaults> faults() {
        return new PropertiesFile<>(path.resolve("faults.properties"), new FaultsFormat(), LinkFaults.NONE);
    }

    PropertiesFile<PrimaryHistory> primaryHistory() {
        return new PropertiesFile<>(
                path.resolve("primary.properties"), new PrimaryHistory.Format(), PrimaryHistory.FIRST);
    }

    PropertiesFile<ShardLayout> shardLayout() {
        return new PropertiesFile<>(path.resolve("shards.properties"), new ShardLayout.Format(), ShardLayout.NONE);
    }

    Closeable lock() throws IOException {
        if (Files.isRegularFile(path)) {
            throw new ClusterException(path + " is a file, not a folder.");
        }
        FileChannel channel = FileChannel.open(Files.createDirectories(path).resolve("lock"), CREATE, WRITE);
        if (channel.tryLock() == null) {
            channel.close();
            throw new ClusterException("another command is changing the cluster in " + path + ".");
        }
        return channel;
    }

    ClusterProcess save(ClusterProcess changed) throws IOException {
        roster().write(roster().read().with(changed));
        return changed;
    }

    /** Forgets all but the data, the logs, and who was the primary. */
    void forgetRun() throws IOException {
        for (ClusterProcess sentinel : roster().read().sentinels()) {
            Folders.delete(dataOf(sentinel.name()));
        }
        faults().delete();
        roster().delete();
    }
}
