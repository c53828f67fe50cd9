package dev.ebb.cli.client;

import static java.util.Objects.requireNonNullElse;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Client;
import dev.ebb.client.HostPort;
import dev.ebb.client.ServerUrl;
import dev.ebb.lab.cluster.Loopback;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "cli",
        description = "Send a command to a server, or open a prompt.",
        footer = {
            "  ebb cli SET greeting hello EX 60",
            "  ebb cli -p 6380 TTL greeting",
            "  ebb cli -3 SUBSCRIBE news",
            "  ebb cli -c -u redis://127.0.0.1:7000 GET greeting",
            "  ebb cli -x SET logo < logo.png",
            "  ebb cli --scan --pattern 'session:*'",
            "  ebb cli < commands.txt"
        })
public final class CliCommand implements Callable<Integer> {
    /** The JVM puts this character in place of bytes that are not UTF-8. */
    static final char UNDECODABLE = 0xFFFD;

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Option(names = "-h", paramLabel = "HOST", description = "The server's host (default: ${DEFAULT-VALUE}).")
    String host = Loopback.HOST;

    @Option(names = "-p", paramLabel = "PORT", description = "The server's port (default: ${DEFAULT-VALUE}).")
    int port = 6379;

    @Option(names = "-n", paramLabel = "DB", description = "The database (default: ${DEFAULT-VALUE}).")
    int database;

    @Mixin
    LoginOptions login = new LoginOptions();

    @Option(names = "-c", description = "Follow a cluster's redirects. With --scan, list the keys of every shard.")
    boolean followsRedirects;

    @Option(names = "-x", description = "Read the command's last argument from standard input.")
    boolean readsLastArgument;

    @Option(names = "--scan", description = "List the keys, with SCAN, instead of running a command.")
    boolean scans;

    @Option(
            names = "--pattern",
            paramLabel = "PATTERN",
            description = "The keys that --scan lists (default: ${DEFAULT-VALUE}).")
    String pattern = "*";

    @Option(
            names = "--count",
            paramLabel = "N",
            description = "How many keys each SCAN looks at (default: ${DEFAULT-VALUE}).")
    int count = 10;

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

    /** Options are applied in their order, so a URL overrides those before it, and those after it override it. */
    @Option(
            names = "-u",
            paramLabel = "URL",
            description = "The server, as redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or rediss://... for TLS.")
    void applyUrl(String text) {
        try {
            ServerUrl url = ServerUrl.parse(text, port);
            host = url.server().host();
            port = url.server().port();
            database = requireNonNullElse(url.database(), database);
            login.apply(url);
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage(), e);
        }
    }

    @Override
    @SuppressWarnings("SystemConsoleNull") // Console.isTerminal needs Java 22; see tool-jvm.options.
    public Integer call() throws IOException {
        // Unlike System.out, this stream reports a closed pipe, which is what ends a subscription piped to head.
        var out = new FileOutputStream(FileDescriptor.out);
        return run(System.in, out, System.console() != null) ? ExitCode.OK : ExitCode.SOFTWARE;
    }

    /** Says whether every command succeeded. */
    boolean run(InputStream in, OutputStream out, boolean isTerminal) throws IOException {
        refuseIgnoredArguments();
        if (pattern.indexOf(UNDECODABLE) >= 0 || command.stream().anyMatch(word -> word.indexOf(UNDECODABLE) >= 0)) {
            throw new IOException(
                    "an argument is not UTF-8. Give the command on standard input, where \"\\xff\" works.");
        }
        var printer = new ReplyPrinter(out, isRaw == null ? !isTerminal : isRaw);
        var target = new ServerAddress(new HostPort(host, port), database, login.login(), isResp3, Client.NO_TIMEOUT);
        if (scans) {
            new KeyLister(pattern, count, printer).list(target, followsRedirects);
            return true;
        }
        try (var session = new CliSession(target, printer, redirects())) {
            session.connect();
            if (!command.isEmpty()) {
                return session.run(words(in));
            } else if (!isTerminal) {
                return new PipedCommands(session).run(in);
            }
            // Only this branch loads JLine. The user sees each error there, so none fails the run.
            Prompt.runOnSystemTerminal(session);
            return true;
        }
    }

    /** Ignoring these would do harm: a pipe into DEL would get every key, and a value would be run as commands. */
    private void refuseIgnoredArguments() {
        if (scans && !command.isEmpty()) {
            throw new ParameterException(spec.commandLine(), "--scan takes no command. Give a pattern with --pattern.");
        }
        if (readsLastArgument && command.isEmpty()) {
            throw new ParameterException(spec.commandLine(), "-x needs a command, as in: -x SET key");
        }
    }

    private CliSession.Redirects redirects() {
        if (!followsRedirects) {
            return CliSession.Redirects.PRINT_AS_ERRORS;
        }
        return command.isEmpty() ? CliSession.Redirects.FOLLOW_AND_ANNOUNCE : CliSession.Redirects.FOLLOW;
    }

    private List<Slice> words(InputStream in) throws IOException {
        List<Slice> words = new ArrayList<>(command.stream().map(Slice::of).toList());
        if (readsLastArgument) {
            words.add(Slice.of(in.readAllBytes()));
        }
        return words;
    }
}
