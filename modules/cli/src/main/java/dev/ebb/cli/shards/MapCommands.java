package dev.ebb.cli.shards;

import dev.ebb.lab.shards.ShardAdmin;
import dev.ebb.lab.shards.ShardTables;
import dev.ebb.lab.shards.ShardsStatus;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The subcommands that make, show and extend the list of shards. */
final class MapCommands {
    private MapCommands() {}

    @Command(
            name = "create",
            description = "Make a cluster of some groups, and share the slots evenly. One of them may have data.",
            footer = "  ebb shards create 10.0.0.1:6379 10.0.1.1:6379 10.0.2.1:6379")
    static final class Create extends ShardsAction {
        @Parameters(paramLabel = "NODE", arity = "1..*", description = "HOST:PORT of one member of each group.")
        List<String> nodes = List.of();

        @Override
        public Integer call() throws IOException {
            return printStatus(create(nodes));
        }
    }

    @Command(
            name = "status",
            description = "Show each shard's leader, slots, keys and memory, and the running move.",
            footer = {"  ebb shards status 10.0.0.1:6379", "  ebb shards status 6379 --json"})
    static final class Show extends ShardsAction {
        @Parameters(paramLabel = "NODE", description = ANY_NODE)
        String node = "";

        @Option(names = "--json", description = "Print one JSON object.")
        boolean wantsJson;

        @Override
        public Integer call() throws IOException {
            ShardsStatus status = connect(node).status();
            print(wantsJson ? ShardsJson.of(status) + "\n" : ShardTables.of(status));
            return status.areAllUp() ? ExitCode.OK : ExitCode.SOFTWARE;
        }
    }

    @Command(
            name = "add",
            description = "Add an empty group as a shard. It gets slots by rebalance or move.",
            footer = "  ebb shards add 10.0.0.1:6379 10.0.3.1:6379")
    static final class Add extends ShardsAction {
        @Parameters(index = "0", paramLabel = "NODE", description = ANY_NODE)
        String node = "";

        @Parameters(index = "1", paramLabel = "NEW", description = "HOST:PORT of any member of the new group.")
        String added = "";

        @Override
        public Integer call() throws IOException {
            ShardAdmin admin = connect(node);
            admin.add(address(added));
            return printStatus(admin);
        }
    }
}
