package dev.ebb.server.simulation;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.bytes.Slice;
import dev.ebb.resp.RespWriter;
import java.util.List;

/**
 * Sends one pipeline and hangs up. The pipeline ends with a read of a key that marks its place in the server's history,
 * and an echo by which its last reply is known. A reply counts as an acknowledgement as soon as it leaves the server.
 */
final class Client extends Socket {
    private static final String LAST_REPLY = "end-of-pipeline";
    private static final List<String> MISTAKES =
            List.of("unknown command", "wrong number of arg", "syntax error", "internal error");

    private final StringBuilder replies = new StringBuilder();
    private final Timeline time;
    private final Life server;
    private final String mark;

    private Client(Timeline time, Life server) {
        super(time, server);
        this.time = time;
        this.server = server;
        mark = server.witness().newMark();
    }

    static void send(Timeline time, Life server, List<List<String>> commands) {
        Client client = new Client(time, server);
        time.note(server, () -> client.mark + " sends " + abridged(commands.toString()));
        RespWriter requests = RespWriter.standalone();
        commands.forEach(requests::strings);
        requests.strings(List.of("GET", client.mark));
        requests.strings(List.of("ECHO", LAST_REPLY));
        client.inbound.send(requests.bytes().toBytes(), 0, (int) requests.size());
    }

    @Override
    public void send(Slice bytes) {
        replies.append(new String(bytes.toBytes(), ISO_8859_1));
        if (replies.indexOf(LAST_REPLY) < 0) {
            return;
        }
        time.note(server, () -> mark + " is told " + abridged(replies.toString().replace("\r\n", " ")));
        if (MISTAKES.stream().anyMatch(mistake -> replies.indexOf(mistake) >= 0)) {
            throw new AssertionError("a command of the workload was not understood: " + replies);
        }
        server.witness().acknowledge(mark);
        inbound.finish();
    }

    @Override
    public long unsentBytes() {
        return 0;
    }

    @Override
    public void finish() {
        inbound.silence();
    }

    @Override
    public void close() {
        inbound.silence();
    }

    private static String abridged(String text) {
        return text.replaceAll("(.)\\1{15,}+", "$1...");
    }
}
