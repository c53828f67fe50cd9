package dev.ebb.lab.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/** Reads the members' logs, each line once. They outlast the cluster. */
public final class Logs {
    private static final Duration FOLLOW_INTERVAL = Duration.ofMillis(100);

    private final ClusterFolder folder;
    private final Map<String, Long> bytesRead = new HashMap<>();

    Logs(ClusterFolder folder) {
        this.folder = folder;
    }

    /** The members that have a log. */
    public List<String> names() throws IOException {
        List<String> names = new ArrayList<>();
        if (Files.isDirectory(folder.path())) {
            try (var logs = Files.newDirectoryStream(folder.path(), "*" + ClusterFolder.LOG_SUFFIX)) {
                for (Path log : logs) {
                    String file = log.getFileName().toString();
                    names.add(file.substring(0, file.length() - ClusterFolder.LOG_SUFFIX.length()));
                }
            }
        }
        if (names.isEmpty()) {
            throw new ClusterException("there are no logs in " + folder.path() + ".");
        }
        return names.stream().sorted().toList();
    }

    /** Takes {@code 2} for {@code node-2}. */
    public String name(String typed) throws IOException {
        List<String> names = names();
        if (!names.contains(ClusterProcess.fullName(typed))) {
            throw ClusterException.notAmong(typed, names);
        }
        return ClusterProcess.fullName(typed);
    }

    /** Passes on the whole lines that are new since the last call, each with its member's name. */
    public void readNew(List<String> names, BiConsumer<String, String> reader) throws IOException {
        for (String name : names) {
            Path log = folder.logOf(name);
            long position = bytesRead.getOrDefault(name, 0L);
            // A log that has been emptied starts over.
            if (position > Files.size(log)) {
                position = 0;
            }
            try (InputStream input = new BufferedInputStream(Files.newInputStream(log))) {
                input.skipNBytes(position);
                var line = new ByteArrayOutputStream();
                for (int next = input.read(); next >= 0; next = input.read()) {
                    if (next == '\n') {
                        reader.accept(name, line.toString(UTF_8));
                        position += line.size() + 1;
                        line.reset();
                    } else {
                        line.write(next);
                    }
                }
            }
            bytesRead.put(name, position);
        }
    }

    /** Passes on lines as they come, for as long as they are wanted. */
    public void follow(List<String> names, BiConsumer<String, String> reader, BooleanSupplier isWanted)
            throws IOException {
        while (isWanted.getAsBoolean()) {
            readNew(names, reader);
            LockSupport.parkNanos(FOLLOW_INTERVAL.toNanos());
        }
    }
}
