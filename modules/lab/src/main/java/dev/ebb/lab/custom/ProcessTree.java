package dev.ebb.lab.custom;

import dev.ebb.lab.cluster.Signal;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A shell command and every process that it starts. The program that matters is seldom the shell itself, so a signal has
 * to reach them all.
 *
 * <p>They are found in two ways. A walk of the tree finds those that have left the shell's process group, as
 * {@code timeout} does. The group holds those whose parent has exited. The shell has a group of its own only where the
 * system has {@code setsid}.
 */
final class ProcessTree {
    private static final String SETSID = "setsid";

    private final Process shell;
    private final Set<ProcessHandle> known = new LinkedHashSet<>();

    /** False again after SIGKILL, because the number of an empty group may be given to a stranger. */
    private boolean hasGroup;

    private ProcessTree(Process shell, boolean hasGroup) {
        this.shell = shell;
        this.hasGroup = hasGroup;
        known.add(shell.toHandle());
    }

    /** @param builder has the environment and the redirections */
    static ProcessTree start(ProcessBuilder builder, String commandLine) throws IOException {
        boolean hasSetsid = Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, SETSID)));
        List<String> command = new ArrayList<>(hasSetsid ? List.of(SETSID) : List.of());
        command.addAll(List.of("sh", "-c", commandLine));
        Process shell = builder.command(command).start();
        shell.getOutputStream().close();
        return new ProcessTree(shell, hasSetsid);
    }

    /** Empty while the shell runs. */
    OptionalInt exitStatus() {
        return shell.isAlive() ? OptionalInt.empty() : OptionalInt.of(shell.exitValue());
    }

    /** Whether the shell runs, or any process that ran when a signal was sent. */
    boolean isRunning() {
        return shell.isAlive() || known.stream().anyMatch(ProcessTree::isRunning);
    }

    void signal(Signal signal) throws IOException {
        known.removeIf(process -> !process.isAlive());
        known.addAll(known.stream().flatMap(ProcessHandle::descendants).toList());
        List<Long> targets = new ArrayList<>();
        // Many programs take a second SIGTERM as an order to stop at once, so that signal is not sent both ways.
        if (hasGroup && signal != Signal.TERM) {
            targets.add(-shell.pid());
        }
        known.forEach(process -> targets.add(process.pid()));
        hasGroup &= signal != Signal.KILL;
        if (!targets.isEmpty()) {
            // Any of them may have ended just now, so a failure means nothing.
            signal.send(targets);
        }
    }

    /** A zombie counts as alive, but has no command. */
    private static boolean isRunning(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }
}
