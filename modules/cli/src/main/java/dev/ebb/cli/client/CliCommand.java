package dev.ebb.cli.client;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Client;
import dev.ebb.lab.cluster.Loopback;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "cli",
        description = "Send a command to a server, or open a prompt.",
        footer = {
            "  ebb cli SET greeting hello EX 60",
            "  ebb cli -p 6380 TTL greeting",
            "  ebb cli -3 SUBSCRIBE news",
            "  ebb cli < commands.txt"
        })
public final class CliCommand implements Callable<Integer> {
    /** The JVM puts this character in place of an argument's bytes that are not UTF-8. */
    private static final char UNDECODABLE = 0xFFFD;

    @Option(names = "-h", paramLabel = "HOST", description = "The server's host (default: ${DEFAULT-VALUE}).")
    String host = Loopback.HOST;

    @Option(names = "-p", paramLabel = "PORT", description = "The server's port (default: ${DEFAULT-VALUE}).")
    int port = 6379;

    @Option(names = "-n", paramLabel = "DB", description = "The database (default: ${DEFAULT-VALUE}).")
    int database;

    @Mixin
    LoginOptions login = new LoginOptions();

    @Option(names = "-3", description = "Speak RESP3.")
    boolean isResp3;

    @Option(
            names = "--raw",
            negatable = true,
            description = "Print bare values, without quotes or types (default: on, except on a terminal).")
    @Nullable
    Boolean isRaw;

    @Parameters(
            paramLabel = "COMMAND",
            description = "A command and its arguments. Without one, commands are read from standard input.")
    List<String> command = List.of();

    @Override
    @SuppressWarnings("SystemConsoleNull") // Console.isTerminal needs Java 22; see tool-jvm.options.
    public Integer call() throws IOException {
        if (command.stream().anyMatch(word -> word.indexOf(UNDECODABLE) >= 0)) {
            throw new IOException(
                    "an argument is not UTF-8. Give the command on standard input, where \"\\xff\" works.");
        }
        boolean isTerminal = System.console() != null;
        // Unlike System.out, this stream reports a closed pipe, which is what ends a subscription piped to head.
        var out = new FileOutputStream(FileDescriptor.out);
        var printer = new ReplyPrinter(out, isRaw == null ? !isTerminal : isRaw);
        try (var session =
                new CliSession(new ServerAddress(host, port, database, login, isResp3, Client.NO_TIMEOUT), printer)) {
            session.connect();
            boolean succeeded = command.isEmpty()
                    ? new Prompt(session, isTerminal).run(System.in)
                    : session.run(command.stream().map(Slice::of).toList());
            return succeeded ? ExitCode.OK : ExitCode.SOFTWARE;
        }
    }
}
