package dev.ebb.cli.shards;

import picocli.CommandLine.Command;

@Command(
        name = "shards",
        description = "Make a sharded cluster of consensus groups, and grow, shrink and balance it.",
        subcommands = {
            MapCommands.Create.class,
            MapCommands.Show.class,
            MapCommands.Add.class,
            JobCommands.MoveSlots.class,
            JobCommands.Rebalance.class,
            JobCommands.Remove.class,
            JobCommands.Cancel.class
        },
        footer = {
            "  ebb shards create 10.0.0.1:6379 10.0.1.1:6379",
            "  ebb shards add 10.0.0.1:6379 10.0.2.1:6379",
            "  ebb shards rebalance 10.0.0.1:6379",
            "  ebb shards status 10.0.0.1:6379"
        })
public final class ShardsCommand {}
