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
import dev.ebb.lab.live.WatchedDeployment;
import dev.ebb.lab.schedule.ScheduleStep;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The variables that tell a client where the servers are. Their names are part of Ebb's interface. */
record ClientEnvironment(CustomPlan plan, ClientLinks links) {
    static final String PASSWORD = "EBB_PASSWORD";

    /** Every variable is set, if only to nothing, so that none is inherited. */
    Map<String, String> of(String client, ClusterStatus status) {
        Roster roster = status.roster();
        ClusterProcess primary = roster.member(status.primary());
        String password = primary.password();
        String login = loginOf("", password);
        Function<ClusterProcess, String> address = server -> Loopback.HOST + ":" + links.portFor(client, server);
        Function<ClusterProcess, String> url = server -> "redis://" + login + address.apply(server);
        // The members of a group answer Sentinel's commands themselves.
        List<ClusterProcess> sentinels =
                roster.isConsensus() && !roster.isSharded() ? roster.nodes() : roster.sentinels();
        return withCommon(
                plan,
                client,
                Map.ofEntries(
                        Map.entry("EBB_MODE", mode(roster)),
                        Map.entry("EBB_HOST", Loopback.HOST),
                        Map.entry("EBB_PORT", Integer.toString(links.portFor(client, primary))),
                        Map.entry("EBB_PRIMARY", address.apply(primary)),
                        Map.entry("EBB_URL", url.apply(primary)),
                        Map.entry("EBB_NODES", list(roster.nodes(), address)),
                        Map.entry("EBB_NODE_URLS", list(roster.nodes(), url)),
                        Map.entry("EBB_SENTINELS", list(sentinels, address)),
                        Map.entry("EBB_SENTINEL_NAME", sentinels.isEmpty() ? "" : Sentinels.GROUP),
                        Map.entry("EBB_USER", ""),
                        Map.entry(PASSWORD, password),
                        Map.entry("EBB_KEY_PREFIX", "")));
    }

    /** The same variables for an existing deployment. */
    static Map<String, String> of(CustomPlan plan, String client, WatchedDeployment deployment) {
        Locator locator = deployment.locator();
        ServerUrl model = locator.dataUrl();
        HostPort primary = locator.topology().ownerOf(0).primary();
        Function<HostPort, String> url =
                node -> urlOf(new ServerUrl(node, model.isTls(), model.user(), model.password(), model.database()));
        List<HostPort> nodes = locator.topology().nodes();
        return withCommon(
                plan,
                client,
                Map.ofEntries(
                        Map.entry("EBB_MODE", locator.mode()),
                        Map.entry("EBB_HOST", primary.host()),
                        Map.entry("EBB_PORT", Integer.toString(primary.port())),
                        Map.entry("EBB_PRIMARY", primary.toString()),
                        Map.entry("EBB_URL", url.apply(primary)),
                        Map.entry("EBB_NODES", list(nodes, HostPort::toString)),
                        Map.entry("EBB_NODE_URLS", list(nodes, url)),
                        Map.entry("EBB_SENTINELS", list(locator.sentinels(), HostPort::toString)),
                        Map.entry("EBB_SENTINEL_NAME", locator.sentinelName()),
                        Map.entry("EBB_USER", Objects.toString(model.user(), "")),
                        Map.entry(PASSWORD, Objects.toString(model.password(), "")),
                        Map.entry("EBB_KEY_PREFIX", deployment.keyPrefix())));
    }

    private static Map<String, String> withCommon(CustomPlan plan, String client, Map<String, String> ofServers) {
        Map<String, String> all = new HashMap<>(ofServers);
        all.putAll(Map.ofEntries(
                Map.entry("EBB_CLIENT", client),
                Map.entry("EBB_CLIENT_NUMBER", Integer.toString(ScheduleStep.clientNumber(client))),
                Map.entry("EBB_CLIENTS", Integer.toString(plan.clients())),
                Map.entry("EBB_SEED", Long.toString(plan.seed())),
                Map.entry("EBB_DURATION_MS", Long.toString(plan.duration().toMillis())),
                // Python would otherwise hold lines back, and lose them to a signal.
                Map.entry("PYTHONUNBUFFERED", "1")));
        return all;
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

    private static String mode(Roster roster) {
        if (roster.isSharded()) {
            return "cluster";
        }
        if (roster.isConsensus()) {
            return "consensus";
        }
        return roster.sentinels().isEmpty() ? "replication" : "sentinel";
    }

    private static <T> String list(List<T> servers, Function<T, String> form) {
        return servers.stream().map(form).collect(Collectors.joining(","));
    }
}
