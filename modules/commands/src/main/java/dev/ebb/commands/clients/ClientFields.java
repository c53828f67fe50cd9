package dev.ebb.commands.clients;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Executor;
import dev.ebb.commands.Session;
import dev.ebb.commands.SessionState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A client as CLIENT LIST shows it. Figures that Ebb has no counterpart for are left out. */
public final class ClientFields {
    private static final List<String> ORDER = List.of(
            "id",
            "addr",
            "laddr",
            "name",
            "age",
            "idle",
            "flags",
            "db",
            "sub",
            "psub",
            "ssub",
            "multi",
            "watch",
            "qbuf",
            "omem",
            "tot-mem",
            "cmd",
            "user",
            "redir",
            "resp",
            "lib-name",
            "lib-ver");

    /** What a client that uses none of these features has. */
    private static final Map<String, String> PLAIN = Map.of(
            "sub",
            "0",
            "psub",
            "0",
            "ssub",
            "0",
            "multi",
            "-1",
            "watch",
            "0",
            "user",
            "default",
            "redir",
            "-1",
            "lib-name",
            "",
            "lib-ver",
            "");

    private final Session session;
    private final Map<String, String> fields = new HashMap<>(PLAIN);

    public ClientFields(Session session, long nowMs) {
        this.session = session;
        Command last = session.lastCommand();
        String flags = session.states().stream().map(SessionState::flags).collect(Collectors.joining())
                + (session.suspension() == null ? "" : "b")
                + (session.touchesKeys() ? "" : "T");
        fields.put("id", Long.toString(session.id()));
        fields.put("addr", session.peer().address());
        fields.put("laddr", session.peer().localAddress());
        fields.put("name", session.name());
        fields.put("age", Long.toString((nowMs - session.createdMs()) / 1000));
        fields.put("flags", flags.isEmpty() ? "N" : flags);
        fields.put("db", Integer.toString(session.database().index()));
        fields.put("cmd", last == null ? "NULL" : last.name());
        fields.put("resp", Integer.toString(session.replies().protocol()));
        session.peer().describe(fields);
        session.states().forEach(state -> state.describe(fields));
    }

    static List<ClientFields> ofAll(Executor executor) {
        long nowMs = executor.keyspace().clock().nowMs();
        return executor.clients().values().stream()
                .map(session -> new ClientFields(session, nowMs))
                .toList();
    }

    static Predicate<ClientFields> ofType(Call call, int index) {
        String type = switch (call.keyword(index)) {
            case "normal", "master", "replica", "pubsub" -> call.keyword(index);
            case "slave" -> "replica";
            default -> throw Errors.of("Unknown client type '" + call.text(index) + "'");
        };
        return client -> client.type().equals(type);
    }

    Session session() {
        return session;
    }

    String get(String name) {
        return fields.getOrDefault(name, "");
    }

    public String line() {
        return ORDER.stream()
                .filter(fields::containsKey)
                .map(name -> name + "=" + get(name))
                .collect(Collectors.joining(" ", "", "\n"));
    }

    private String type() {
        String flags = get("flags");
        if (flags.contains("M") || flags.contains("S")) {
            return flags.contains("M") ? "master" : "replica";
        }
        return flags.contains("P") ? "pubsub" : "normal";
    }
}
