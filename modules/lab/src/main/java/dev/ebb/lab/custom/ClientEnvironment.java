package dev.ebb.lab.custom;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.client.HostPort;
import dev.ebb.client.ServerUrl;
import dev.ebb.lab.cluster.ClusterProcess;
import dev.ebb.lab.cluster.ClusterStatus;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.cluster.Roster;
import dev.ebb.lab.cluster.Sentinels;
import dev.ebb.lab.discovery.Locator;
import dev.ebb.lab.discovery.NodeMap;
import dev.ebb.lab.live.WatchedDeployment;
import dev.ebb.lab.schedule.ScheduleStep;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The variables that tell a client where the servers are. Their names are part of Ebb's interface. */
record ClientEnvironment(
        String mode,
        ServerUrl primary,
        List<HostPort> nodes,
        List<HostPort> sentinels,
        String sentinelName,
        String keyPrefix) {
    static final String PASSWORD = "EBB_PASSWORD";

    /** The drill's own cluster, at the addresses by which this client reaches it. */
    static ClientEnvironment of(ClusterStatus status, ClientLinks links, String client) {
        Roster roster = status.roster();
        ClusterProcess primary = roster.member(status.primary());
        Function<ClusterProcess, HostPort> address =
                server -> new HostPort(Loopback.HOST, links.portFor(client, server));
        // The members of a group answer Sentinel's commands themselves.
        List<ClusterProcess> sentinels =
                roster.isConsensus() && !roster.isSharded() ? roster.nodes() : roster.sentinels();
        return new ClientEnvironment(
                modeOf(roster),
                new ServerUrl(address.apply(primary), false, null, primary.password(), null),
                roster.nodes().stream().map(address).toList(),
                sentinels.stream().map(address).toList(),
                sentinels.isEmpty() ? "" : Sentinels.GROUP,
                "");
    }

    static ClientEnvironment of(WatchedDeployment deployment) {
        Locator locator = deployment.locator();
        NodeMap topology = locator.topology();
        return new ClientEnvironment(
                locator.mode(),
                locator.dataUrl().at(topology.ownerOf(0).primary()),
                topology.nodes(),
                locator.sentinels(),
                locator.sentinelName(),
                deployment.keyPrefix());
    }

    /** Every variable is set, if only to nothing, so that none is inherited. */
    Map<String, String> variables(CustomPlan plan, String client) {
        return Map.ofEntries(
                Map.entry("EBB_MODE", mode),
                Map.entry("EBB_HOST", primary.server().host()),
                Map.entry("EBB_PORT", Integer.toString(primary.server().port())),
                Map.entry("EBB_PRIMARY", primary.server().toString()),
                Map.entry("EBB_URL", urlOf(primary)),
                Map.entry("EBB_NODES", list(nodes, HostPort::toString)),
                Map.entry("EBB_NODE_URLS", list(nodes, node -> urlOf(primary.at(node)))),
                Map.entry("EBB_SENTINELS", list(sentinels, HostPort::toString)),
                Map.entry("EBB_SENTINEL_NAME", sentinelName),
                Map.entry("EBB_USER", Objects.toString(primary.user(), "")),
                Map.entry(PASSWORD, Objects.toString(primary.password(), "")),
                Map.entry("EBB_KEY_PREFIX", keyPrefix),
                Map.entry("EBB_CLIENT", client),
                Map.entry("EBB_CLIENT_NUMBER", Integer.toString(ScheduleStep.clientNumber(client))),
                Map.entry("EBB_CLIENTS", Integer.toString(plan.clients())),
                Map.entry("EBB_SEED", Long.toString(plan.seed())),
                Map.entry("EBB_DURATION_MS", Long.toString(plan.duration().toMillis())),
                // Python would otherwise hold lines back, and lose them to a signal.
                Map.entry("PYTHONUNBUFFERED", "1"));
    }

    /** With its login, which {@link ServerUrl#toString} leaves out. */
    private static String urlOf(ServerUrl url) {
        return url.toString()
                .replace(
                        "://", "://" + loginOf(Objects.toString(url.user(), ""), Objects.toString(url.password(), "")));
    }

    private static String loginOf(String user, String password) {
        return user.isEmpty() && password.isEmpty()
                ? ""
                : (URLEncoder.encode(user, UTF_8) + ":" + URLEncoder.encode(password, UTF_8) + "@").replace("+", "%20");
    }

    private static String modeOf(Roster roster) {
        if (roster.isSharded()) {
            return "cluster";
        }
        if (roster.isConsensus()) {
            return "consensus";
        }
        return roster.sentinels().isEmpty() ? "replication" : "sentinel";
    }

    private static String list(List<HostPort> servers, Function<HostPort, String> form) {
        return servers.stream().map(form).collect(Collectors.joining(","));
    }
}
