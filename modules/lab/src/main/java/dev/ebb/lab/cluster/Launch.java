package dev.ebb.lab.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.client.Info;
import dev.ebb.client.Polling;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** One start of one member. Its log is appended to, so this start's part begins at {@code logStart}. */
record Launch(ClusterProcess member, Process process, Path log, long logStart) {
    private static final Duration READY_PATIENCE = Duration.ofMinutes(1);
    private static final int LAUNCHER_ROUNDS = 5;
    private static final int LOG_LINES_SHOWN = 10;

    /** Starts the process, as a replica if it is a node other than the primary, and does not wait for it. */
    static Launch of(ClusterProcess member, ClusterFolder folder) throws IOException {
        List<String> command = folder.roster()
                .read()
                .command(member, folder.primaryHistory().read().primary());
        if (member.kind() == ClusterProcess.Kind.NODE) {
            Files.createDirectories(folder.dataOf(member.name()));
        }
        Path log = folder.logOf(member.name());
        long logStart = log.toFile().length();
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
        try {
            process.getOutputStream().close();
            // At once, so that "down" finds the process even if this one is killed.
            return new Launch(folder.save(member.runBy(process)), process, log, logStart);
        } catch (IOException | RuntimeException e) {
            process.destroyForcibly();
            throw e;
        }
    }

    /** Waits until it answers, with its data loaded. */
    void awaitServing(Consumer<String> progress) throws IOException {
        await(this::isServing, progress);
    }

    /** Waits until a node is a primary, or a replica that is in sync. */
    void awaitInSync(Consumer<String> progress) throws IOException {
        await(() -> member.info().filter(Launch::isInSync).isPresent(), progress);
    }

    void awaitInGroupOf(int size, Consumer<String> progress) throws IOException {
        await(
                () -> member.info()
                        .filter(info -> isInSync(info) && info.number("consensus_members") >= size)
                        .isPresent(),
                progress);
    }

    static boolean isInSync(Info info) {
        return !isLoading(info) && (info.says("role", "master") || info.says("master_link_status", "up"));
    }

    private boolean isServing() {
        return member.kind() == ClusterProcess.Kind.PROXY
                ? ProxyProcess.reload(member)
                : member.info().filter(info -> !info.says("loading", "1")).isPresent();
    }

    private void await(BooleanSupplier isReady, Consumer<String> progress) throws IOException {
        // A member that is still loading has no time limit, because a large data set may take long.
        for (int round = 1;
                !Polling.until(() -> !process.isAlive() || isReady.getAsBoolean(), READY_PATIENCE);
                round++) {
            // At its first start the launcher records the server's classes in a child process, before it becomes the
            // server.
            if (round < LAUNCHER_ROUNDS && process.children().findAny().isPresent()) {
                progress.accept(member.name() + " is still being prepared for its first start");
                continue;
            }
            if (member.info().filter(Launch::isLoading).isEmpty()) {
                throw failure("was not ready after " + READY_PATIENCE.toSeconds() + " seconds");
            }
            progress.accept(member.name() + " is still loading its data");
        }
        if (!process.isAlive()) {
            throw failure("exited with status " + process.exitValue());
        }
    }

    private static boolean isLoading(Info info) {
        return info.says("loading", "1") || info.says("master_sync_in_progress", "1");
    }

    private ClusterException failure(String what) throws IOException {
        try (InputStream input = Files.newInputStream(log)) {
            input.skipNBytes(logStart);
            List<String> lines = new String(input.readAllBytes(), UTF_8).lines().toList();
            String tail = String.join("\n", lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size()));
            return new ClusterException(member.name() + " " + what + ". From " + log + ":\n"
                    + tail.indent(2).stripTrailing());
        }
    }
}
