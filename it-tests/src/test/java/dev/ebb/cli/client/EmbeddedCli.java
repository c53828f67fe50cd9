package dev.ebb.cli.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.it.harness.Outcome;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine;

/** Runs {@code ebb cli} in the test's JVM, with one character for each byte of its input and output. */
public final class EmbeddedCli {
    private EmbeddedCli() {}

    public static Outcome run(List<String> arguments, String input) throws IOException {
        var command = new CliCommand();
        new CommandLine(command).setStopAtPositional(true).parseArgs(arguments.toArray(String[]::new));
        var out = new ByteArrayOutputStream();
        boolean succeeded = command.run(new ByteArrayInputStream(input.getBytes(ISO_8859_1)), out, false);
        return new Outcome(succeeded ? 0 : 1, out.toString(ISO_8859_1), "");
    }
}
