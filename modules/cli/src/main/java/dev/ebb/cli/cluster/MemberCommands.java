package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.Cluster;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The subcommands that act on a cluster's processes. */
final class MemberCommands {
    private static final String MEMBER = "A node or a Sentinel, such as node-2, 2 or sentinel-1.";

    private MemberCommands() {}

    @Command(name = "kill", description = "End nodes at once, with SIGKILL.", footer = "  ebb cluster kill node-1")
    static final class Kill extends ClusterAction {
        @Parameters(paramLabel = "NODE", arity = "1..*", description = MEMBER)
        List<String> names = List.of();

        @Override
        void applyTo(Cluster cluster) throws IOException {
            cluster.kill(names);
        }
    }

    @Command(name = "pause", description = "Freeze nodes, with SIGSTOP.", footer = "  ebb cluster pause node-1")
    static final class Pause extends ClusterAction {
        @Parameters(paramLabel = "NODE", arity = "1..*", description = MEMBER)
        List<String> names = List.of();

        @Override
        void applyTo(Cluster cluster) throws IOException {
            cluster.pause(names);
        }
    }

    @Command(name = "resume", description = "Let paused nodes go on.", footer = "  ebb cluster resume node-1")
    static final class Resume extends ClusterAction {
        @Parameters(paramLabel = "NODE", arity = "1..*", description = MEMBER)
        List<String> names = List.of();

        @Override
        void applyTo(Cluster cluster) throws IOException {
            cluster.resume(names);
        }
    }

    @Command(
            name = "restart",
            description = "Start a node again, as a replica if another is the primary now.",
            footer = "  ebb cluster restart node-1")
    static final class Restart extends ClusterAction {
        @Parameters(paramLabel = "NODE", description = MEMBER)
        String name = "";

        @Override
        void applyTo(Cluster cluster) throws IOException {
            cluster.restart(name);
        }
    }

    @Command(
            name = "promote",
            description = "Make a node the primary, and the nodes that can reach it its replicas.",
            footer = "  ebb cluster promote node-2")
    static final class Promote extends ClusterAction {
        @Parameters(paramLabel = "NODE", description = "The node to promote, such as node-2 or 2.")
        String name = "";

        @Override
        void applyTo(Cluster cluster) throws IOException {
            cluster.promote(name);
        }
    }
}
