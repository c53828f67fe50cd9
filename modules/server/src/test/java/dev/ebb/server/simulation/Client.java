package dev.ebb.server.simulation;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.bytes.Slice;
import java.util.List;
import java.util.stream.Stream;

/**
 * Sends one pipeline and hangs up. The pipeline ends with a read of a key that marks its place in the server's history,
 * and an echo by which its last reply is known. A reply counts as an acknowledgement as soon as it leaves the server.
 */
final class Client extends Socket {
    private static final String LAST_REPLY = "end-of-pipeline";

    private final StringBuilder replies = new StringBuilder();
    private final Timeline time;
    private final Life server;
    private final String mark;

    /** A slow reader takes only so many bytes at first, and leaves the rest of its replies in the server's buffers. */
    private final int readBytes;

    private int roomBytes;

    private Client(Timeline time, Life server) {
        super(time, server, "client");
        this.time = time;
        this.server = server;
        mark = server.witness().newMark();
        readBytes = time.oneIn(10) ? 1 << (4 + time.below(12)) : Integer.MAX_VALUE;
        roomBytes = readBytes;
    }

    static Client send(Timeline time, Life server, List<List<String>> commands) {
        Client client = new Client(time, server);
        time.note(server, () -> client.mark + " sends " + abridged(commands.toString()));
        client.request(
                Stream.concat(commands.stream(), Stream.of(List.of("GET", client.mark), List.of("ECHO", LAST_REPLY)))
                        .toList());
        return client;
    }

    @Override
    public int offer(Slice bytes) {
        int count = Math.min(roomBytes, bytes.length());
        roomBytes -= count;
        if (count > 0 && roomBytes == 0) {
            server.after(time.upTo(200 * Timeline.MS), () -> {
                roomBytes = Math.max(readBytes, replies.length());
                connection.drained();
            });
        }
        if (count > 0) {
            send(bytes.part(0, count));
        }
        return count;
    }

    @Override
    public void send(Slice bytes) {
        replies.append(new String(bytes.toBytes(), ISO_8859_1));
        if (replies.indexOf(LAST_REPLY) < 0) {
            return;
        }
        time.note(server, () -> mark + " is told " + abridged(replies.toString().replace("\r\n", " ")));
        if (replies.indexOf("internal error") >= 0) {
            throw new AssertionError("reply: a handler has failed unexpectedly: " + abridged(replies.toString()));
        }
        server.sightIf(
                replies.indexOf("ERR the replica ") >= 0 || replies.indexOf("ERR the copy at ") >= 0,
                Sighting.COMMAND_REFUSED_FOR_OLDER_REPLICA);
        server.witness().acknowledge(mark);
        inbound.finish();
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
