package dev.ebb.lab.discovery;

import dev.ebb.client.Client;
import dev.ebb.client.HostPort;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Stays with one Sentinel for as long as the node that it names is a primary, and otherwise asks the next. */
final class BySentinel implements PrimarySearch {
    private static final Pattern UNREACHABLE = Pattern.compile("s_down|o_down|disconnected");

    private final List<HostPort> sentinels;
    private final String name;
    private final Probes probes;

    BySentinel(List<HostPort> sentinels, String name, Probes probes) {
        this.sentinels = new ArrayList<>(sentinels);
        this.name = name;
        this.probes = probes;
    }

    /** The names of the primaries that a Sentinel watches. */
    static List<String> namesAt(Client sentinel) throws IOException {
        List<String> names = new ArrayList<>();
        for (Reply primary : sentinel.call("SENTINEL", "MASTERS").items()) {
            names.add(Greeting.fieldsOf(primary).getOrDefault("name", ""));
        }
        return names;
    }

    List<HostPort> sentinels() {
        return List.copyOf(sentinels);
    }

    String name() {
        return name;
    }

    /** Adds the Sentinels that one of them knows. */
    BySentinel withPeers() {
        listed(sentinels.get(0), "SENTINELS").stream()
                .filter(peer -> !sentinels.contains(peer))
                .forEach(sentinels::add);
        return this;
    }

    @Override
    public Optional<NodeMap> look() {
        for (int tries = 0; tries < sentinels.size(); tries++) {
            HostPort sentinel = sentinels.get(0);
            Optional<NodeMap> found = probes.ask(sentinel, this::primaryNamedBy)
                    .flatMap(primary -> probes.stateOf(primary)
                            .filter(Probes.NodeState::isPrimary)
                            .map(state -> NodeMap.unsharded(primary, state.runId(), listed(sentinel, "REPLICAS"))));
            if (found.isPresent()) {
                return found;
            }
            Collections.rotate(sentinels, -1);
        }
        return Optional.empty();
    }

    @Override
    public String method() {
        return "by asking Sentinel for '" + name + "'";
    }

    private HostPort primaryNamedBy(Client sentinel) throws IOException {
        Reply address = sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", name);
        if (address instanceof Reply.Nil) {
            throw new IOException("it knows no primary");
        }
        return HostPort.parse(
                address.items().get(0).text() + ":" + address.items().get(1).text());
    }

    private List<HostPort> listed(HostPort sentinel, String kind) {
        return probes.ask(sentinel, client -> {
                    List<HostPort> nodes = new ArrayList<>();
                    for (Reply node : client.call("SENTINEL", kind, name).items()) {
                        Map<String, String> fields = Greeting.fieldsOf(node);
                        if (!UNREACHABLE
                                .matcher(fields.getOrDefault("flags", ""))
                                .find()) {
                            nodes.add(HostPort.parse(fields.get("ip") + ":" + fields.get("port")));
                        }
                    }
                    return nodes;
                })
                .orElse(List.of());
    }
}
