package dev.ebb.commands.clients;

import dev.ebb.commands.Session;
import dev.ebb.commands.SessionState;
import java.util.HashMap;
import java.util.Map;

/** What a connection has said of its library with CLIENT SETINFO. What it has not said is empty. */
public final class ClientLibrary implements SessionState {
    private final Map<String, String> attributes = new HashMap<>();

    private ClientLibrary() {}

    public static String nameOf(Session session) {
        return get(session, "lib-name");
    }

    public static String versionOf(Session session) {
        return get(session, "lib-ver");
    }

    static void set(Session session, String attribute, String value) {
        ClientLibrary library = session.state(ClientLibrary.class);
        (library == null ? session.attach(new ClientLibrary()) : library).attributes.put(attribute, value);
    }

    @Override
    public boolean survivesReset() {
        return true;
    }

    @Override
    public void describe(Map<String, String> fields) {
        fields.putAll(attributes);
    }

    private static String get(Session session, String attribute) {
        ClientLibrary library = session.state(ClientLibrary.class);
        return library == null ? "" : library.attributes.getOrDefault(attribute, "");
    }
}
