package dev.ebb.junit;

import dev.ebb.client.Client;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.time.Duration;

/** One command on a connection of its own. */
final class Calls {
    private Calls() {}

    static Client connect(EbbNode node) throws IOException {
        return Client.connect(node.host(), node.port(), Duration.ofSeconds(60));
    }

    /** The reply's text, an error's too, or "nil". */
    static String call(EbbNode node, String... command) throws IOException {
        try (Client client = connect(node)) {
            Reply reply = client.ask(command);
            return reply instanceof Reply.Nil ? "nil" : reply.text();
        }
    }
}
