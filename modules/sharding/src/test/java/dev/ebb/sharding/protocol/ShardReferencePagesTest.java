package dev.ebb.sharding.protocol;

import dev.ebb.commands.CommandTable;
import dev.ebb.commands.declaration.Group;
import dev.ebb.commands.reference.ReferencePages;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.resp.Reply;
import dev.ebb.sharding.simulation.SimulatedCluster;
import java.io.IOException;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ShardReferencePagesTest {
    private static final String PAGE = """
    <!-- Generated from the declarations by ShardReferencePagesTest. -->
    # A shard's commands

    A node with `cluster-enabled yes` has these beside [the usual ones](commands.md) and [a group's](consensus.md).
    [Clients of a sharded cluster](cluster-clients.md) says how they differ from Redis Cluster's.
    %s
    ## Fields

    | Command | Has |
    |---|---|
    | `INFO cluster` | %s |
    | `CLUSTER INFO` | %s |
    """;

    @Test
    void thePageMatchesTheDeclarations() throws IOException {
        try (SimulatedCluster cluster = new SimulatedCluster(1, 1).form()) {
            GroupMachine node = cluster.leader(0);
            CommandTable table = SimulatedCluster.context(node).engine().table();
            String commands = ReferencePages.tablesOf(
                    table.allWithSubcommands().filter(command -> command.group() == Group.CLUSTER));

            ReferencePages.assertCurrent(
                    "docs/shard-commands.md",
                    PAGE.formatted(commands, fieldsOf(node.call("INFO cluster")), fieldsOf(node.call("CLUSTER INFO"))));
        }
    }

    private static String fieldsOf(Reply report) {
        return report.text()
                .lines()
                .filter(line -> line.contains(":"))
                .map(line -> "`" + line.substring(0, line.indexOf(':')) + "`")
                .collect(Collectors.joining(", "));
    }
}
