package dev.ebb.cli.cluster;

import picocli.CommandLine.Command;

@Command(
        name = "cluster",
        description = "Run a primary and its replicas on this machine.",
        subcommands = {UpCommand.class, StatusCommand.class, DownCommand.class},
        footer = {"  ebb cluster up", "  ebb cluster status", "  ebb cluster down"})
public final class ClusterCommand {}
