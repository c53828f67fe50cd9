package dev.ebb.lab.custom;

import dev.ebb.lab.cluster.ClusterProcess;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.cluster.Roster;
import dev.ebb.lab.links.LinkEnds;
import dev.ebb.lab.links.LinkFaults;
import dev.ebb.lab.links.LinkProxy;
import dev.ebb.lab.links.Route;
import dev.ebb.lab.schedule.ScheduleStep;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The links between clients and servers. A client whose links the schedule touches gets a proxy of its own, with a port
 * for each node and Sentinel, and learns no other address: the proxy rewrites those in replies. The other clients connect
 * directly, and pay nothing.
 */
final class ClientLinks implements AutoCloseable {
    /** The ports of the nodes and Sentinels, by name. Those of the shards that the schedule will add are among them. */
    private final Map<String, Integer> servers = new LinkedHashMap<>();

    private final Map<String, Map<Integer, Integer>> portsByClient = new HashMap<>();
    private final List<LinkProxy> proxies = new ArrayList<>();
    private LinkFaults faults = LinkFaults.NONE;

    /** @param nodes how many there will be in the end */
    void open(Set<String> clients, Roster roster, int nodes) throws IOException {
        for (int index = 0; index < nodes; index++) {
            servers.put(
                    ClusterProcess.nodeName(index + 1), roster.nodes().get(0).port() + index);
        }
        roster.sentinels().forEach(sentinel -> servers.put(sentinel.name(), sentinel.port()));
        Set<Integer> taken = new HashSet<>(roster.ports());
        taken.addAll(servers.values());
        for (String client : clients) {
            open(client, roster, Loopback.anyFreePorts(taken, servers.size()));
        }
    }

    /** The port at which this client reaches the server. */
    int portFor(String client, ClusterProcess server) {
        return portsByClient.getOrDefault(client, Map.of()).getOrDefault(server.port(), server.port());
    }

    /** The clients among these names reach only the nodes among them. It replaces an earlier partition. */
    void partition(List<String> side) {
        List<String> rest = servers.keySet().stream()
                .filter(server -> !side.contains(server))
                .toList();
        apply(new LinkFaults(LinkFaults.between(clientsAmong(side), rest), faults.delays()));
    }

    void delay(Duration delay, List<String> names) {
        Set<LinkEnds> links = LinkFaults.between(clientsAmong(names), servers.keySet());
        apply(faults.delaying(links, delay));
    }

    void heal() {
        apply(LinkFaults.NONE);
    }

    @Override
    public void close() {
        proxies.forEach(LinkProxy::close);
    }

    private void open(String client, Roster roster, List<Integer> freePorts) throws IOException {
        List<Route> routes = new ArrayList<>();
        Map<Integer, Integer> ports = new HashMap<>();
        servers.forEach((server, port) -> {
            int own = freePorts.get(routes.size());
            routes.add(new Route(own, server, port, client));
            ports.put(port, own);
            // Sentinels and Redis Cluster know a node by its link port.
            if (roster.nodes().stream().anyMatch(node -> node.name().equals(server))) {
                ports.put(roster.linkPort(server), own);
            }
        });
        if (ports.entrySet().stream()
                .anyMatch(pair -> pair.getKey().toString().length()
                        != pair.getValue().toString().length())) {
            throw new IOException("to cut a client's links, all ports must have the same number of digits. Narrow "
                    + Loopback.PORTS_VARIABLE + ".");
        }
        LinkProxy proxy = LinkProxy.open(routes);
        proxies.add(proxy);
        proxy.rewriteAddresses(ports);
        portsByClient.put(client, ports);
    }

    private void apply(LinkFaults changed) {
        faults = changed;
        proxies.forEach(proxy -> proxy.apply(changed));
    }

    private static List<String> clientsAmong(List<String> names) {
        return names.stream().filter(ScheduleStep::isClient).toList();
    }
}
