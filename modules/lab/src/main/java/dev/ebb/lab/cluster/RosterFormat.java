package dev.ebb.lab.cluster;

import static dev.ebb.lab.cluster.PropertiesFile.required;

import dev.ebb.lab.links.Route;
import java.time.Instant;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A roster as properties.
 *
 * <pre>
 * nodes=node-1 node-2          likewise sentinels and proxy
 * group-size=3                 only if it is sharded
 * node-1.port=6379             and password, command.0 onwards, pid, started, paused
 * routes=21000 21001           the proxy's ports
 * route.21000.target=node-1    and target-port, source
 * </pre>
 */
final class RosterFormat implements PropertiesFile.Format<Roster> {
    @Override
    public Properties encode(Roster roster) {
        var saved = new Properties();
        for (ClusterProcess.Kind kind : ClusterProcess.Kind.values()) {
            saved.setProperty(
                    listOf(kind),
                    roster.all(kind).stream().map(ClusterProcess::name).collect(Collectors.joining(" ")));
        }
        if (roster.isSharded()) {
            saved.setProperty("group-size", Integer.toString(roster.groupSize()));
        }
        roster.members().forEach(member -> encode(member, saved));
        saved.setProperty(
                "routes",
                roster.routes().stream()
                        .map(route -> Integer.toString(route.port()))
                        .collect(Collectors.joining(" ")));
        roster.routes().forEach(route -> encode(route, saved));
        return saved;
    }

    @Override
    public Roster decode(Properties saved) {
        required(saved, listOf(ClusterProcess.Kind.NODE));
        return new Roster(
                Stream.of(ClusterProcess.Kind.values())
                        .flatMap(kind -> PropertiesFile.words(saved, listOf(kind)).stream()
                                .map(name -> member(saved, name, kind)))
                        .toList(),
                PropertiesFile.words(saved, "routes").stream()
                        .map(port -> route(saved, port))
                        .toList(),
                Integer.parseInt(saved.getProperty("group-size", "0")));
    }

    private static String listOf(ClusterProcess.Kind kind) {
        return switch (kind) {
            case NODE -> "nodes";
            case SENTINEL -> "sentinels";
            case PROXY -> "proxy";
        };
    }

    private static void encode(ClusterProcess member, Properties saved) {
        String name = member.name();
        saved.setProperty(name + ".port", Integer.toString(member.port()));
        saved.setProperty(name + ".password", member.password());
        for (int i = 0; i < member.command().size(); i++) {
            saved.setProperty(name + ".command." + i, member.command().get(i));
        }
        ProcessId process = member.process();
        if (process != null) {
            saved.setProperty(name + ".pid", Long.toString(process.pid()));
            saved.setProperty(name + ".started", process.started().toString());
            saved.setProperty(name + ".paused", Boolean.toString(member.pauseSent()));
        }
    }

    private static ClusterProcess member(Properties saved, String name, ClusterProcess.Kind kind) {
        String pid = saved.getProperty(name + ".pid");
        return new ClusterProcess(
                name,
                kind,
                Integer.parseInt(required(saved, name + ".port")),
                Stream.iterate(0, i -> i + 1)
                        .map(i -> saved.getProperty(name + ".command." + i))
                        .takeWhile(Objects::nonNull)
                        .toList(),
                saved.getProperty(name + ".password", ""),
                pid == null
                        ? null
                        : new ProcessId(Long.parseLong(pid), Instant.parse(required(saved, name + ".started"))),
                Boolean.parseBoolean(saved.getProperty(name + ".paused")));
    }

    private static void encode(Route route, Properties saved) {
        String prefix = "route." + route.port();
        saved.setProperty(prefix + ".target", route.target());
        saved.setProperty(prefix + ".target-port", Integer.toString(route.targetPort()));
        if (route.source() != null) {
            saved.setProperty(prefix + ".source", route.source());
        }
    }

    private static Route route(Properties saved, String port) {
        String prefix = "route." + port;
        return new Route(
                Integer.parseInt(port),
                required(saved, prefix + ".target"),
                Integer.parseInt(required(saved, prefix + ".target-port")),
                saved.getProperty(prefix + ".source"));
    }
}
