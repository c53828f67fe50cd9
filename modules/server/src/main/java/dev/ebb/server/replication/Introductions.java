package dev.ebb.server.replication;

import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Session;
import dev.ebb.replication.primary.ReplicaCapabilities;
import java.util.HashMap;
import java.util.Map;

/** What connections have said about themselves with REPLCONF, before they ask for a snapshot or the stream. */
public final class Introductions {
    private final Map<Session, ReplicaCapabilities> announced = new HashMap<>();

    public void replconf(Call call) {
        if (call.size() % 2 == 0) {
            throw Errors.syntax();
        }
        if (call.is(1, "ack") || call.is(1, "getack")) {
            // These belong on a replication link, and get no reply anywhere.
            return;
        }
        Session session = call.session();
        ReplicaCapabilities capabilities = capabilitiesOf(session);
        try {
            for (int i = 1; i < call.size(); i += 2) {
                capabilities = capabilities.with(call.word(i), call.word(i + 1));
            }
        } catch (IllegalArgumentException e) {
            throw Errors.of(String.valueOf(e.getMessage()));
        }
        if (announced.put(session, capabilities) == null) {
            session.onClose(() -> announced.remove(session));
        }
        call.reply().ok();
    }

    public ReplicaCapabilities capabilitiesOf(Session session) {
        String address = session.peer().address();
        String host = address.substring(0, address.lastIndexOf(':')).replaceAll("[\\[\\]]", "");
        return announced.getOrDefault(session, ReplicaCapabilities.from(host));
    }
}
