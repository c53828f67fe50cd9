package dev.ebb.lab.discovery;

import dev.ebb.client.Client;
import dev.ebb.client.Info;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What a node says that it is. This comes from HELLO, because every user may send that, while ROLE and INFO are often
 * forbidden.
 *
 * @param mode {@code standalone}, {@code sentinel} or {@code cluster}
 */
public record Greeting(String mode, boolean isPrimary) {
    public static Greeting of(Client client) throws IOException {
        Reply reply = client.ask("HELLO", "2");
        if (!(reply instanceof Reply.Failure)) {
            Map<String, String> fields = fieldsOf(reply);
            return new Greeting(
                    fields.getOrDefault("mode", "standalone"),
                    fields.getOrDefault("role", "master").equals("master"));
        }
        if (reply.text().startsWith("NOAUTH")) {
            throw new IOException("it asks for a password. Give one in its URL, as in redis://USER:PASSWORD@HOST:PORT");
        }
        // A proxy may not know HELLO. If it has no INFO either, it is taken to lead to the primary.
        Reply info = client.ask("INFO", "replication");
        return new Greeting(
                "standalone",
                info instanceof Reply.Failure || !Info.parse(info.text()).says("role", "slave"));
    }

    boolean isSentinel() {
        return mode.equals("sentinel");
    }

    boolean isSharded() {
        return mode.equals("cluster");
    }

    /** The fields with a text, of a reply in which names and values take turns. */
    static Map<String, String> fieldsOf(Reply reply) throws IOException {
        if (!(reply instanceof Reply.Aggregate)) {
            throw new IOException("it answers as no Redis server does");
        }
        Map<String, String> fields = new HashMap<>();
        List<Reply> items = reply.items();
        for (int i = 0; i + 1 < items.size(); i += 2) {
            if (items.get(i + 1) instanceof Reply.Bulk || items.get(i + 1) instanceof Reply.Status) {
                fields.put(items.get(i).text(), items.get(i + 1).text());
            }
        }
        return fields;
    }
}
