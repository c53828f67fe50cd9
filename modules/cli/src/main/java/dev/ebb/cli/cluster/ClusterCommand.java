package dev.ebb.cli.cluster;

import picocli.CommandLine.Command;

@Command(
        name = "cluster",
        description = "Run a primary and its replicas, or several shards, on this machine, and break them.",
        subcommands = {
            UpCommand.class,
            AddShardCommand.class,
            StatusCommand.class,
            LogsCommand.class,
            MemberCommands.Kill.class,
            MemberCommands.Pause.class,
            MemberCommands.Resume.class,
            MemberCommands.Restart.class,
            MemberCommands.Promote.class,
            LinkCommands.Partition.class,
            LinkCommands.Delay.class,
            LinkCommands.Heal.class,
            DownCommand.class,
            LinkCommands.Proxy.class
        },
        footer = {
            "  ebb cluster up",
            "  ebb cluster kill node-1",
            "  ebb cluster promote node-2",
            "  ebb cluster status",
            "  ebb cluster down"
        })
public final class ClusterCommand {}
