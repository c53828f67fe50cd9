package dev.ebb.lab.custom;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.client.ServerUrl;
import dev.ebb.lab.cluster.Signal;
import dev.ebb.lab.text.UserText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Collectors;

/**
 * One start of one client. Its output goes to files, so that the client never waits for the drill to read, and so that
 * the last lines of a program arrive even after its shell has exited.
 */
final class ClientRun {
    private static final int ERROR_LINES_SHOWN = 20;
    private static final int ERROR_BYTES_READ = 8192;

    private final String client;
    private final Path output;
    private final Path errors;
    private final String password;
    private final ProcessTree processes;
    private Ending ending = Ending.NOT_YET;

    enum Ending {
        NOT_YET,
        /** By itself, with status 0. */
        FINISHED,
        /** By itself, with another status. */
        CRASHED,
        /** It was sent SIGTERM, after which any status will do. */
        TERMINATED,
        /** It was sent SIGTERM, did not exit in time, and was sent SIGKILL. */
        OVERDUE,
        /** It was sent SIGKILL with no warning. */
        KILLED
    }

    /** @param files the path of its two files, without their suffixes */
    ClientRun(String client, String commandLine, Map<String, String> environment, Path files) throws IOException {
        this.client = client;
        output = Path.of(files + ".jsonl");
        errors = Path.of(files + ".log");
        password = environment.getOrDefault(ClientEnvironment.PASSWORD, "");
        var builder = new ProcessBuilder()
                .redirectOutput(ProcessBuilder.Redirect.appendTo(output.toFile()))
                .redirectError(ProcessBuilder.Redirect.appendTo(errors.toFile()));
        builder.environment().putAll(environment);
        processes = ProcessTree.start(builder, commandLine);
    }

    String client() {
        return client;
    }

    Path output() {
        return output;
    }

    boolean hasPrinted() {
        return output.toFile().length() > 0;
    }

    long bytesPrinted() {
        return output.toFile().length() + errors.toFile().length();
    }

    synchronized Ending ending() {
        return ending;
    }

    synchronized boolean isRunning() {
        return ending == Ending.NOT_YET || processes.isRunning();
    }

    /** If the shell has exited by itself, notes how, and ends what it has left in the background. */
    synchronized void reap() throws IOException {
        OptionalInt status = processes.exitStatus();
        if (ending == Ending.NOT_YET && status.isPresent()) {
            ending = status.getAsInt() == 0 ? Ending.FINISHED : Ending.CRASHED;
            processes.signal(Signal.KILL);
        }
    }

    synchronized void signal(Signal signal) throws IOException {
        reap();
        if (ending == Ending.NOT_YET && (signal == Signal.TERM || signal == Signal.KILL)) {
            ending = signal == Signal.TERM ? Ending.TERMINATED : Ending.KILLED;
        } else if (ending == Ending.TERMINATED && signal == Signal.KILL && processes.isRunning()) {
            ending = Ending.OVERDUE;
        }
        processes.signal(signal);
    }

    synchronized int exitStatus() {
        return processes.exitStatus().orElseThrow();
    }

    /** Programs often repeat their URL or their settings in an error, which the drill then quotes. */
    String withoutPassword(String printed) {
        String text = ServerUrl.withoutLogins(printed);
        return password.isEmpty() ? text : text.replace(password, "...");
    }

    /** The last lines of its standard error, indented and fit to print. */
    String errorTail() throws IOException {
        try (InputStream input = Files.newInputStream(errors)) {
            long skipped = Math.max(0, Files.size(errors) - ERROR_BYTES_READ);
            input.skipNBytes(skipped);
            List<String> lines = new String(input.readNBytes(ERROR_BYTES_READ), UTF_8)
                    .lines()
                    // A line whose start was skipped may begin with the rest of a password.
                    .skip(skipped > 0 ? 1 : 0)
                    .filter(line -> !line.isBlank())
                    .toList();
            return lines.stream()
                    .skip(Math.max(0, lines.size() - ERROR_LINES_SHOWN))
                    .map(line -> "\n  " + UserText.brief(withoutPassword(line.strip())))
                    .collect(Collectors.joining());
        }
    }
}
