package dev.ebb.commands.clients;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Executor;
import dev.ebb.commands.Session;
import dev.ebb.commands.SessionState;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A client as CLIENT LIST shows it. It has every field that Redis 7 has, as libraries parse them by name. */
public final class ClientFields {
    /** The fields in order, each with its value for a client that doesn't use the feature, or where Ebb has no such buffer. */
    private static final List<String> PLAIN = List.of("""
            id= addr= laddr= fd=-1 name= age= idle=0 flags= db= sub=0 psub=0 ssub=0 multi=-1 watch=0 qbuf=0 \
            qbuf-free=0 argv-mem=0 multi-mem=0 rbs=0 rbp=0 obl=0 oll=0 omem=0 tot-mem=0 events=r cmd= user=default \
            redir=-1 resp= lib-name= lib-ver=""".split(" "));

    private final Session session;
    private final Map<String, String> fields = new LinkedHashMap<>();

    public ClientFields(Session session, long nowMs) {
        this.session = session;
        PLAIN.stream().map(field -> field.split("=", 2)).forEach(field -> fields.put(field[0], field[1]));
        Command last = session.lastCommand();
        String flags = session.states().stream().map(SessionState::flags).collect(Collectors.joining())
                + (session.suspension() == null ? "" : "b")
                + (session.isEvictable() ? "" : "e")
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
        return fields.keySet().stream().map(name -> name + "=" + get(name)).collect(Collectors.joining(" ", "", "\n"));
    }

    private String type() {
        String flags = get("flags");
        if (flags.contains("M") || flags.contains("S")) {
            return flags.contains("M") ? "master" : "replica";
        }
        return flags.contains("P") ? "pubsub" : "normal";
    }
}
