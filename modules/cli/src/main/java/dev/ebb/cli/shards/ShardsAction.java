package dev.ebb.cli.shards;

import dev.ebb.cli.client.LoginOptions;
import dev.ebb.cli.options.Ranges;
import dev.ebb.client.Client;
import dev.ebb.client.Connector;
import dev.ebb.lab.shards.ShardAdmin;
import dev.ebb.lab.shards.ShardTables;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A subcommand of {@code ebb shards}. Its progress goes to standard error, and its result to standard output. */
abstract class ShardsAction implements Callable<Integer> {
    static final String ANY_NODE = "HOST:PORT of any member of the cluster.";

    private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(5);
    private static final int MAX_TIMEOUT_SECONDS = 86_400;

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            order = 1,
            description =
                    "How long to wait for a shard with no leader, or a job that is stuck (default: ${DEFAULT-VALUE}).")
    int timeoutSeconds = Math.toIntExact(ShardAdmin.USUAL_PATIENCE.toSeconds());

    @Mixin
    LoginOptions login = new LoginOptions();

    ShardAdmin connect(String node) throws IOException {
        return ShardAdmin.connect(address(node), this::dial, patience(), this::tell);
    }

    ShardAdmin create(List<String> nodes) throws IOException {
        List<String> addresses = login.connectors(nodes, REPLY_TIMEOUT).stream()
                .map(Connector::address)
                .toList();
        return ShardAdmin.create(addresses, this::dial, patience(), this::tell);
    }

    /** A user may give only the port of a node on this machine. */
    String address(String typed) throws IOException {
        return login.connector(typed, REPLY_TIMEOUT).address();
    }

    void print(String text) {
        spec.commandLine().getOut().print(text);
        spec.commandLine().getOut().flush();
    }

    int printStatus(ShardAdmin admin) {
        print(ShardTables.of(admin.status()));
        return ExitCode.OK;
    }

    private void tell(String line) {
        spec.commandLine().getErr().println(line);
    }

    private Client dial(String address) throws IOException {
        return login.connector(address, REPLY_TIMEOUT).connect();
    }

    private Duration patience() {
        return Duration.ofSeconds(new Ranges(spec).check("--timeout", timeoutSeconds, 1, MAX_TIMEOUT_SECONDS));
    }
}
