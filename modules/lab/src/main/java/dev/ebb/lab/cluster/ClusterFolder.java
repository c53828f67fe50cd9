package dev.ebb.lab.cluster;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * All that a cluster keeps between commands.
 *
 * <pre>
 * nodes.properties   the processes that were started; gone after "down"
 * lock               held during "up" and "down"
 * node-1/            a node's data
 * node-1.log         its output
 * </pre>
 */
final class ClusterFolder {
    private final Path path;
    private final Path nodesFile;

    ClusterFolder(Path path) {
        this.path = path.toAbsolutePath().normalize();
        this.nodesFile = this.path.resolve("nodes.properties");
    }

    Path path() {
        return path;
    }

    Path dataOf(String node) {
        return path.resolve(node);
    }

    Path logOf(String node) {
        return path.resolve(node + ".log");
    }

    Closeable lock() throws IOException {
        if (Files.isRegularFile(path)) {
            throw new ClusterException(path + " is a file, not a folder.");
        }
        FileChannel channel = FileChannel.open(Files.createDirectories(path).resolve("lock"), CREATE, WRITE);
        if (channel.tryLock() == null) {
            channel.close();
            throw new ClusterException("another command is starting or stopping the cluster in " + path + ".");
        }
        return channel;
    }

    List<Node> readNodes() throws IOException {
        try (Reader reader = Files.newBufferedReader(nodesFile)) {
            var saved = new Properties();
            saved.load(reader);
            return Stream.of(saved.getProperty("nodes", "").split(" "))
                    .map(name -> readNode(saved, name))
                    .toList();
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (IllegalArgumentException | DateTimeParseException e) {
            throw new ClusterException(nodesFile + " is damaged. Stop any node that still runs, then delete it.");
        }
    }

    void writeNodes(List<Node> nodes) throws IOException {
        var saved = new Properties();
        saved.setProperty(
                "nodes", String.join(" ", nodes.stream().map(Node::name).toList()));
        for (Node node : nodes) {
            saved.setProperty(node.name() + ".port", Integer.toString(node.port()));
            saved.setProperty(node.name() + ".password", node.password());
            saved.setProperty(node.name() + ".pid", Long.toString(node.pid()));
            saved.setProperty(node.name() + ".started", node.process().started().toString());
        }
        // A temporary file is readable by its owner alone, which the password needs.
        Path draft = Files.createTempFile(path, "nodes", ".tmp");
        try (Writer writer = Files.newBufferedWriter(draft)) {
            saved.store(writer, "Written by ebb cluster up");
        }
        Files.move(draft, nodesFile, StandardCopyOption.ATOMIC_MOVE);
    }

    void forgetNodes() throws IOException {
        Files.deleteIfExists(nodesFile);
    }

    private static Node readNode(Properties saved, String name) {
        return new Node(
                name,
                Integer.parseInt(saved.getProperty(name + ".port", "")),
                saved.getProperty(name + ".password", ""),
                new ProcessId(
                        Long.parseLong(saved.getProperty(name + ".pid", "")),
                        Instant.parse(saved.getProperty(name + ".started", ""))));
    }
}
