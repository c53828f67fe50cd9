package dev.ebb.commands.clients;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Session;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A client as CLIENT LIST shows it. It has every field that Redis 7 has, as libraries parse them by name. */
public final class ClientFields {
    /** The fields in order, each with its value for a client that doesn't use the feature, or where Ebb has no such buffer. */
    private static final List<Map.Entry<String, String>> PLAIN = Stream.of("""
            id= addr= laddr= fd=-1 name= age= idle=0 flags= db= sub=0 psub=0 ssub=0 multi=-1 watch=0 qbuf=0 \
            qbuf-free=0 argv-mem=0 multi-mem=0 rbs=0 rbp=0 obl=0 oll=0 omem=0 tot-mem=0 events=r cmd= user=default \
            redir=-1 resp= lib-name= lib-ver=""".split(" "))
            .map(field -> field.split("=", 2))
            .map(field -> Map.entry(field[0], field[1]))
            .toList();

    private final Session session;
    private final long nowMs;

    /** Gathered only when they are needed, as a filter passes over most clients by one of them. */
    private @Nullable Map<String, String> gathered;

    public ClientFields(Session session, long nowMs) {
        this.session = session;
        this.nowMs = nowMs;
    }

    static Stream<ClientFields> of(Collection<Session> sessions, Call call) {
        long nowMs = call.keyspace().clock().nowMs();
        return sessions.stream().map(session -> new ClientFields(session, nowMs));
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
        return fields().getOrDefault(name, "");
    }

    public String line() {
        StringBuilder line = new StringBuilder();
        appendLineTo(line);
        return line.toString();
    }

    void appendLineTo(StringBuilder text) {
        fields().forEach((name, value) ->
                text.append(name).append('=').append(value).append(' '));
        text.setCharAt(text.length() - 1, '\n');
    }

    private Map<String, String> fields() {
        if (gathered == null) {
            gathered = gather();
        }
        return gathered;
    }

    private Map<String, String> gather() {
        Map<String, String> fields = new LinkedHashMap<>(2 * PLAIN.size());
        PLAIN.forEach(field -> fields.put(field.getKey(), field.getValue()));
        Command last = session.lastCommand();
        StringBuilder flags = new StringBuilder();
        session.states().forEach(state -> flags.append(state.flags()));
        flags.append(session.suspension() == null ? "" : "b")
                .append(session.isEvictable() ? "" : "e")
                .append(session.touchesKeys() ? "" : "T");
        fields.put("id", Long.toString(session.id()));
        fields.put("addr", session.peer().address());
        fields.put("laddr", session.peer().localAddress());
        fields.put("name", session.name());
        fields.put("age", Long.toString((nowMs - session.createdMs()) / 1000));
        fields.put("flags", flags.isEmpty() ? "N" : flags.toString());
        fields.put("db", Integer.toString(session.database().index()));
        fields.put("cmd", last == null ? "NULL" : last.name());
        fields.put("resp", Integer.toString(session.replies().protocol()));
        session.peer().describe(fields);
        session.states().forEach(state -> state.describe(fields));
        return fields;
    }

    private String type() {
        String flags = get("flags");
        if (flags.contains("M") || flags.contains("S")) {
            return flags.contains("M") ? "master" : "replica";
        }
        return flags.contains("P") ? "pubsub" : "normal";
    }
}
