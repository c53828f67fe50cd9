package dev.ebb.cli.shards;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.lab.shards.ShardAdmin;
import dev.ebb.lab.shards.ShardPlan;
import dev.ebb.lab.shards.ShardTables;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** The subcommands that start and stop jobs, which move slots. */
final class JobCommands {
    private JobCommands() {}

    /** Shows a plan, and then carries it out. */
    abstract static class Planned extends ShardsAction {
        @Parameters(index = "0", paramLabel = "NODE", description = ANY_NODE)
        String node = "";

        @Option(names = "--dry-run", description = "Show the plan, and change nothing.")
        boolean isDryRun;

        abstract ShardPlan plan(ShardAdmin admin) throws IOException;

        @Override
        public final Integer call() throws IOException {
            ShardAdmin admin = connect(node);
            ShardPlan plan = plan(admin);
            print(ShardTables.of(plan));
            if (isDryRun) {
                return ExitCode.OK;
            }
            admin.run(plan);
            print("\n");
            return printStatus(admin);
        }
    }

    @Command(
            name = "move",
            description = "Move slots to a shard, from whichever shards have them.",
            footer = "  ebb shards move 10.0.0.1:6379 --slots 0-4095 --to 10.0.3.1:6379")
    static final class MoveSlots extends Planned {
        @Option(
                names = "--slots",
                required = true,
                paramLabel = "RANGES",
                converter = SlotsConverter.class,
                description = "Slots and ranges of them, such as 0-4095,5000.")
        SlotSet slots = SlotSet.parse("");

        @Option(
                names = "--to",
                required = true,
                paramLabel = "NODE",
                description = "HOST:PORT of any member of the shard.")
        String target = "";

        @Override
        ShardPlan plan(ShardAdmin admin) throws IOException {
            return admin.planMove(slots, admin.shardOf(address(target)));
        }
    }

    @Command(
            name = "rebalance",
            description = "Move slots until the shards hold equal amounts of data.",
            footer = {"  ebb shards rebalance 10.0.0.1:6379 --dry-run", "  ebb shards rebalance 10.0.0.1:6379"})
    static final class Rebalance extends Planned {
        @Override
        ShardPlan plan(ShardAdmin admin) throws IOException {
            return admin.planRebalance();
        }
    }

    @Command(
            name = "remove",
            description = "Move a shard's slots to the others, and take it out of the cluster.",
            footer = "  ebb shards remove 10.0.0.1:6379 10.0.3.1:6379")
    static final class Remove extends Planned {
        @Parameters(index = "1", paramLabel = "OLD", description = "HOST:PORT of any member of the shard to remove.")
        String leaving = "";

        @Override
        ShardPlan plan(ShardAdmin admin) throws IOException {
            return admin.planRemoval(admin.shardOf(address(leaving)));
        }
    }

    @Command(
            name = "cancel",
            description = "Stop the running job. SlotSet that have moved stay where they are.",
            footer = "  ebb shards cancel 10.0.0.1:6379")
    static final class Cancel extends ShardsAction {
        @Parameters(paramLabel = "NODE", description = ANY_NODE)
        String node = "";

        @Override
        public Integer call() throws IOException {
            ShardAdmin admin = connect(node);
            admin.cancel();
            return printStatus(admin);
        }
    }

    static final class SlotsConverter implements ITypeConverter<SlotSet> {
        @Override
        public SlotSet convert(String text) {
            try {
                if (text.isBlank()) {
                    throw new TypeConversionException("it names no slot");
                }
                return SlotSet.parse(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        }
    }
}
