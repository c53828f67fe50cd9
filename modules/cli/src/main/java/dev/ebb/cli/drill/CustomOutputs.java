package dev.ebb.cli.drill;

import dev.ebb.lab.custom.CustomResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where the results of a custom drill go. */
final class CustomOutputs {
    @Option(names = "--json", description = "Print one JSON object.")
    boolean wantsJson;

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Write a web page with a timeline of the operations and faults.")
    @Nullable
    Path report;

    @Option(names = "--history", paramLabel = "FILE", description = "Keep the clients' lines, for ebb judge.")
    @Nullable
    Path history;

    @Option(names = "--logs", paramLabel = "FOLDER", description = "Keep the servers' logs and each client's output.")
    @Nullable
    Path logs;

    /** Empties the files. That shows a bad path before the run, and leaves no earlier run's result to be taken for this one's. */
    void prepare() throws IOException {
        if (logs != null) {
            Files.createDirectories(logs);
        }
        for (Path file : Stream.of(history, report).filter(Objects::nonNull).toList()) {
            Files.writeString(file, "");
        }
    }

    /** Prints a text that is not the result. With {@code --json}, standard output is kept for the JSON alone. */
    void announce(String text) {
        (wantsJson ? System.err : System.out).println(text);
    }

    void write(CustomResult result) throws IOException {
        System.out.print(wantsJson ? result.json() + "\n" : result.text());
        if (report != null) {
            Files.writeString(report, result.html());
        }
    }
}
