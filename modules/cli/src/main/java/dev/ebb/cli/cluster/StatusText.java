package dev.ebb.cli.cluster;

import dev.ebb.lab.cluster.ClusterProcess;
import dev.ebb.lab.cluster.ClusterStatus;
import dev.ebb.lab.cluster.NodeStatus;
import dev.ebb.lab.links.LinkEnds;
import dev.ebb.lab.links.LinkFaults;
import dev.ebb.lab.shards.ShardTables;
import dev.ebb.lab.text.TextTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A cluster's status for people: a table, the faults, and what needs attention. */
final class StatusText {
    private StatusText() {}

    static String of(ClusterStatus status, FolderOption folder) {
        return Stream.of(
                        members(status),
                        status.shards().map(ShardTables::of).orElse(""),
                        faults(status.faults()),
                        warnings(status, folder))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("\n"));
    }

    private static String members(ClusterStatus status) {
        List<String> headings =
                new ArrayList<>(List.of("NODE", "ADDRESS", "PID", "ROLE", "OFFSET", "LAG (BYTES)", "KEYS"));
        if (status.roster().isSharded()) {
            headings.add("SHARD");
        }
        if (status.roster().nodes().stream().anyMatch(node -> node.metricsPort().isPresent())) {
            headings.add("METRICS PORT");
        }
        TextTable table = new TextTable().row(headings.toArray(String[]::new));
        for (NodeStatus node : status.nodes()) {
            List<String> cells = new ArrayList<>(List.of(
                    node.name(),
                    node.node().address(),
                    figure(StatusWords.pid(node.node())),
                    StatusWords.role(node),
                    figure(node.offset()),
                    figure(node.lagBytes()),
                    figure(node.keys())));
            if (status.roster().isSharded()) {
                cells.add(status.shardOf(node).map(String::valueOf).orElse("-"));
            }
            node.node().metricsPort().ifPresent(port -> cells.add(Integer.toString(port)));
            table.row(cells.toArray(String[]::new));
        }
        for (ClusterProcess member : status.roster().members()) {
            if (member.kind() != ClusterProcess.Kind.NODE) {
                String address = member.kind() == ClusterProcess.Kind.PROXY ? "-" : member.address();
                table.row(member.name(), address, figure(StatusWords.pid(member)), StatusWords.state(member));
            }
        }
        return table.toString();
    }

    private static String faults(LinkFaults faults) {
        if (faults.equals(LinkFaults.NONE)) {
            return "";
        }
        TextTable table = new TextTable().row("FAULT", "BETWEEN", "AND");
        addLinks(table, "cut", faults.cuts().stream());
        for (Duration delay : new TreeSet<>(faults.delays().values())) {
            addLinks(
                    table,
                    "delay " + delay.toMillis() + " ms",
                    faults.delays().keySet().stream()
                            .filter(link -> delay.equals(faults.delays().get(link))));
        }
        return table.toString();
    }

    private static void addLinks(TextTable table, String fault, Stream<LinkEnds> links) {
        links.sorted(StatusWords.LINK_ORDER)
                .collect(Collectors.groupingBy(
                        LinkEnds::one, TreeMap::new, Collectors.mapping(LinkEnds::other, Collectors.joining(", "))))
                .forEach((one, others) -> table.row(fault, one, others));
    }

    private static String warnings(ClusterStatus status, FolderOption folder) {
        var text = new StringBuilder();
        for (String former : status.formerPrimaries()) {
            text.append(former + " takes writes, but "
                    + status.primaryOf(former).orElseThrow() + " has replaced it. To drop them and rejoin: "
                    + folder.commandLine("restart", former) + "\n");
        }
        for (NodeStatus node : status.nodes()) {
            String primary = status.primaryOf(node.name()).orElse("");
            node.follows()
                    .filter(leader -> !leader.equals(primary))
                    .ifPresent(leader -> text.append(node.name() + " follows " + leader + ", not " + primary + ".\n"));
        }
        if (status.roster().all(ClusterProcess.Kind.PROXY).stream().anyMatch(proxy -> !proxy.isRunning())) {
            text.append("The proxy is down, and every link with it. To bring it back: "
                    + folder.commandLine("restart", "proxy") + "\n");
        }
        return text.toString();
    }

    private static String figure(OptionalLong number) {
        return number.isPresent() ? Long.toString(number.getAsLong()) : "-";
    }
}
