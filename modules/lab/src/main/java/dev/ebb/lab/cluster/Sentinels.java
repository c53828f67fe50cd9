package dev.ebb.lab.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The stock Sentinels that watch a cluster. They know each node by its link port, so that faults reach them. */
public final class Sentinels {
    /** The name that clients ask them for. */
    public static final String GROUP = "ebb";

    static final int COUNT = 3;

    private static final int QUORUM = 2;
    private static final int DOWN_AFTER_MS = 2000;
    private static final int FAILOVER_TIMEOUT_MS = 5000;
    private static final List<String> PROGRAMS =
            List.of("redis-sentinel", "valkey-sentinel", "redis-server", "valkey-server");
    private static final Pattern MONITORED = Pattern.compile("(?m)^sentinel monitor " + GROUP + " \\S+ (\\d{1,5}) ");
    private static final Pattern EPOCH = Pattern.compile("(?m)^sentinel config-epoch " + GROUP + " (\\d{1,18})$");

    private final ClusterFolder folder;

    Sentinels(ClusterFolder folder) {
        this.folder = folder;
    }

    /** The program to run them with, from folders that are listed as in PATH. */
    public static Path findProgram(String searchPath) {
        return PROGRAMS.stream()
                .flatMap(name -> Stream.of(searchPath.split(File.pathSeparator)).map(place -> Path.of(place, name)))
                .filter(program -> Files.isRegularFile(program) && Files.isExecutable(program))
                .findFirst()
                .orElseThrow(() -> new ClusterException("--sentinel needs one of " + String.join(", ", PROGRAMS)
                        + " on PATH. Install one with 'apt install redis-server', 'dnf install valkey' or"
                        + " 'brew install valkey'."))
                .toAbsolutePath();
    }

    List<ClusterProcess> plan(Path program, int firstPort) {
        List<ClusterProcess> sentinels = new ArrayList<>();
        for (int index = 0; index < COUNT; index++) {
            String name = "sentinel-" + (index + 1);
            List<String> command = List.of(program.toString(), fileOf(name).toString(), "--sentinel");
            sentinels.add(ClusterProcess.planned(name, ClusterProcess.Kind.SENTINEL, firstPort + index, command, ""));
        }
        return sentinels;
    }

    /**
     * Writes each Sentinel a new configuration. It lists the whole group, so that they can fail over without first
     * discovering it. No Sentinel may be running.
     */
    void configure(Roster roster, String primary) throws IOException {
        for (ClusterProcess sentinel : roster.sentinels()) {
            // The folder guards the password, because a Sentinel replaces its file with one that all can read.
            Path home = Files.createDirectories(folder.dataOf(sentinel.name()));
            Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwx------"));
            Files.write(fileOf(sentinel.name()), directives(sentinel, roster, roster.node(primary)));
        }
    }

    /** The Sentinels record an election in their configuration files, so it can be read even when none is running. */
    Optional<PrimaryHistory.Election> latestElection(Roster roster) throws IOException {
        List<String> files = new ArrayList<>();
        for (ClusterProcess sentinel : roster.sentinels()) {
            if (Files.exists(fileOf(sentinel.name()))) {
                files.add(Files.readString(fileOf(sentinel.name()), ISO_8859_1));
            }
        }
        return files.stream()
                .max(Comparator.comparingLong(file -> number(EPOCH, file)))
                .flatMap(file -> roster.nodeAt(number(MONITORED, file))
                        .map(primary -> new PrimaryHistory.Election(primary, number(EPOCH, file))));
    }

    private List<String> directives(ClusterProcess sentinel, Roster roster, ClusterProcess primary) {
        List<String> lines = new ArrayList<>(List.of(
                "bind " + Loopback.HOST,
                "port " + sentinel.port(),
                "dir " + quote(folder.dataOf(sentinel.name()).toString()),
                "sentinel myid " + idOf(sentinel),
                setting("monitor", Loopback.HOST, roster.linkPort(primary.name()), QUORUM),
                setting("down-after-milliseconds", DOWN_AFTER_MS),
                setting("failover-timeout", FAILOVER_TIMEOUT_MS),
                setting("parallel-syncs", roster.nodes().size())));
        if (!primary.password().isEmpty()) {
            lines.add(setting("auth-pass", quote(primary.password())));
        }
        roster.nodes().stream()
                .filter(node -> !node.equals(primary))
                .forEach(node -> lines.add(setting("known-replica", Loopback.HOST, roster.linkPort(node.name()))));
        roster.sentinels().stream()
                .filter(other -> !other.equals(sentinel))
                .forEach(other -> lines.add(setting("known-sentinel", Loopback.HOST, other.port(), idOf(other))));
        return lines;
    }

    private Path fileOf(String sentinel) {
        return folder.dataOf(sentinel).resolve("sentinel.conf");
    }

    private static String setting(String name, Object... values) {
        return "sentinel " + name + " " + GROUP + " "
                + Stream.of(values).map(Object::toString).collect(Collectors.joining(" "));
    }

    private static String idOf(ClusterProcess sentinel) {
        return HexFormat.of().toHexDigits(sentinel.port()).repeat(5);
    }

    /** Every byte is escaped, so no text can end the word or the line. */
    private static String quote(String text) {
        return '"' + HexFormat.of().withPrefix("\\x").formatHex(text.getBytes(UTF_8)) + '"';
    }

    private static long number(Pattern line, String file) {
        Matcher found = line.matcher(file);
        return found.find() ? Long.parseLong(found.group(1)) : 0;
    }
}
