package dev.ebb.lab.discovery;

import dev.ebb.client.Client;
import dev.ebb.client.HostPort;
import dev.ebb.client.Info;
import dev.ebb.resp.Reply;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** The connections on which nodes are asked about themselves, one for each node. For one thread at a time. */
final class Probes implements Closeable {
    /** A node that is paused holds up the search for the new primary for this long. */
    private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(1);

    /**
     * @param runId empty if the node does not tell
     * @param info empty if the user may not run INFO
     */
    record NodeState(boolean isPrimary, String runId, Optional<Info> info) {}

    interface Question<T> {
        T putTo(Client client) throws IOException;
    }

    private final Map<HostPort, Client> connections = new HashMap<>();
    private final Set<HostPort> refusingInfo = new HashSet<>();
    private final Map<String, Long> firstEvictions = new HashMap<>();
    private final Map<String, Long> latestEvictions = new HashMap<>();
    private final NodeAccess access;

    Probes(NodeAccess access) {
        this.access = access;
    }

    /** Empty if the node gives no proper answer. */
    <T> Optional<T> ask(HostPort node, Question<T> question) {
        try {
            Client client = connections.get(node);
            if (client == null) {
                client = access.connect(node, REPLY_TIMEOUT);
                connections.put(node, client);
            }
            return Optional.of(question.putTo(client));
        } catch (IOException e) {
            disconnect(node);
            return Optional.empty();
        }
    }

    Optional<NodeState> stateOf(HostPort node) {
        return ask(node, client -> {
            Optional<Info> info = infoOf(node, client);
            String runId = info.filter(all -> all.has("run_id"))
                    .map(all -> all.text("run_id"))
                    .orElse("");
            info.filter(all -> all.has("evicted_keys")).ifPresent(all -> {
                firstEvictions.putIfAbsent(runId, all.number("evicted_keys"));
                latestEvictions.put(runId, all.number("evicted_keys"));
            });
            boolean isPrimary = (info.isPresent() && info.get().has("role"))
                    ? info.get().says("role", "master")
                    : Greeting.of(client).isPrimary();
            return new NodeState(isPrimary, runId, info);
        });
    }

    /** How many keys the nodes have evicted since each was first asked for its state. Empty if none tells. */
    OptionalLong evictedKeys() {
        return firstEvictions.isEmpty()
                ? OptionalLong.empty()
                : OptionalLong.of(firstEvictions.entrySet().stream()
                        .mapToLong(first ->
                                Math.max(0, latestEvictions.getOrDefault(first.getKey(), 0L) - first.getValue()))
                        .sum());
    }

    void disconnect(HostPort node) {
        Client client = connections.remove(node);
        if (client != null) {
            client.close();
        }
    }

    @Override
    public void close() {
        connections.values().forEach(Client::close);
    }

    /** A refusal for lack of rights is remembered, because each one is an entry in the node's ACL LOG. */
    private Optional<Info> infoOf(HostPort node, Client client) throws IOException {
        if (refusingInfo.contains(node)) {
            return Optional.empty();
        }
        Reply reply = client.ask("INFO");
        if (!(reply instanceof Reply.Failure)) {
            return Optional.of(Info.parse(reply.text()));
        }
        if (reply.text().startsWith("NOPERM") || reply.text().startsWith("ERR unknown")) {
            refusingInfo.add(node);
        }
        return Optional.empty();
    }
}
