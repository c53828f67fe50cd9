package dev.ebb.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.resp.Reply;
import dev.ebb.resp.ReplyReader;
import dev.ebb.resp.Request;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A session of a {@link TestNode}. Commands are typed as at a prompt, and replies are shown in short: {@code OK},
 * {@code 3}, {@code "text"}, {@code nil}, {@code -ERR why}, {@code [1, "a"]}.
 */
public final class TestClient {
    public static final String WAITING = "(waiting)";
    public static final String POSTPONED = "(postponed)";

    private final TestEngine engine;
    private final Session session;

    TestClient(TestEngine engine) {
        this.engine = engine;
        session = engine.executor().newClient(Peer.NONE);
    }

    public Session session() {
        return session;
    }

    /** Runs a command, and shows all that has arrived since the last. */
    public String call(String line) {
        return send(Request.of(Words.split(Slice.of(line)))) ? read() : POSTPONED;
    }

    /** Runs a command that replies once, at once. */
    public Reply ask(String... words) {
        send(Request.of(words));
        List<Reply> replies = replies();
        assertThat(replies).hasSize(1);
        return replies.get(0);
    }

    /** Shows all that has arrived since the last command. */
    public String read() {
        List<Reply> replies = replies();
        return replies.isEmpty()
                ? WAITING
                : replies.stream().map(TestClient::show).collect(Collectors.joining(" "));
    }

    /** Runs lines of {@code command -> reply}. A reply that ends in "..." is a prefix, and with none any but an error will do. */
    public void expect(String transcript) {
        for (String line : transcript.lines().filter(line -> !line.isBlank()).toList()) {
            String[] sides = line.strip().split(" +-> ", 2);
            String reply = call(sides[0]);
            if (sides.length == 1) {
                assertThat(reply).as(line).doesNotStartWith("-").isNotEqualTo(POSTPONED);
            } else if (sides[1].endsWith("...")) {
                assertThat(reply).as(sides[0]).startsWith(sides[1].substring(0, sides[1].length() - 3));
            } else {
                assertThat(reply).as(sides[0]).isEqualTo(sides[1]);
            }
        }
    }

    /** Returns false if the request was postponed. */
    public boolean send(Request request) {
        assertThat(session.suspension()).as("the wait of an earlier command").isNull();
        engine.dispatcher().beginBatch();
        return engine.dispatcher().dispatch(session, engine.table().find(request), request);
    }

    public List<Reply> replies() {
        var input = new ByteArrayInputStream(session.replies().bytes().toBytes());
        session.replies().clear();
        List<Reply> replies = new ArrayList<>();
        try {
            while (input.available() > 0) {
                replies.add(new ReplyReader(input).read());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return replies;
    }

    public static String show(Reply reply) {
        if (reply instanceof Reply.Aggregate) {
            return reply.items().stream().map(TestClient::show).toList().toString();
        }
        if (reply instanceof Reply.Bulk bulk) {
            return Words.quote(bulk.bytes());
        }
        if (reply instanceof Reply.Bool bool) {
            return Boolean.toString(bool.truth());
        }
        return reply instanceof Reply.Nil ? "nil" : (reply instanceof Reply.Failure ? "-" : "") + reply.text();
    }
}
