package dev.ebb.consensus.simulation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.resp.Reply;
import dev.ebb.resp.ReplyReader;
import dev.ebb.server.simulation.Socket;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A client's connection. A reply counts as received as soon as it leaves the server. */
public final class Caller extends Socket {
    private final Deque<Consumer<@Nullable Reply>> awaited = new ArrayDeque<>();
    private final ByteSink received = new ByteSink();
    private final SimulatedGroup group;
    private final MemberProcess server;

    private Consumer<Reply> onPush = push -> {
        throw new AssertionError("reply: nobody has asked for " + push);
    };
    private BiConsumer<List<String>, Reply> onAnyReply = (command, reply) -> {};
    private boolean isOpen = true;

    Caller(SimulatedGroup group, MemberProcess server) {
        super(group.time(), server, "client");
        this.group = group;
        this.server = server;
    }

    public boolean isOpen() {
        return isOpen;
    }

    /** Sends a command, whose words have spaces between them. The future gives null if the connection closes first. */
    public CompletableFuture<@Nullable Reply> post(String command) {
        CompletableFuture<@Nullable Reply> reply = new CompletableFuture<>();
        post(List.of(command.split(" ")), reply::complete);
        return reply;
    }

    /** Sends a command, and lets time pass until the reply. */
    public Reply call(String command) {
        return call(List.of(command.split(" ")));
    }

    /** Likewise, for words that may be empty or hold spaces. */
    public Reply call(List<String> words) {
        String command = String.join(" ", words);
        CompletableFuture<@Nullable Reply> reply = new CompletableFuture<>();
        post(words, reply::complete);
        group.await(server + " answers " + command, reply::isDone);
        return requireNonNull(reply.join(), () -> server + " has closed the connection, and not answered " + command);
    }

    /** Sets what takes the messages of a subscription. */
    public void onPush(Consumer<Reply> listener) {
        onPush = listener;
    }

    /** Sets what sees each command with its reply, before whoever has sent it does. */
    public void onAnyReply(BiConsumer<List<String>, Reply> listener) {
        onAnyReply = listener;
    }

    /** The server may still run what is on its way, and answer it. */
    public void hangUp() {
        inbound.finish();
    }

    @Override
    public void send(Slice bytes) {
        received.append(bytes);
        for (Reply reply = takeReply(); reply != null && isOpen; reply = takeReply()) {
            Referee.check(
                    !(reply instanceof Reply.Failure failure && failure.text().contains("internal error")),
                    () -> "reply: a handler of " + server + " has failed unexpectedly");
            requireNonNullElse(awaited.poll(), onPush).accept(reply);
        }
    }

    @Override
    public void close() {
        isOpen = false;
        inbound.silence();
        while (!awaited.isEmpty()) {
            awaited.remove().accept(null);
        }
    }

    /** It equals no term of another group. */
    Object serversTerm() {
        return List.of(group, server.member().view().term());
    }

    public int awaitedReplies() {
        return awaited.size();
    }

    /** @param onReply takes null if the connection closes first */
    public void post(List<String> command, Consumer<@Nullable Reply> onReply) {
        if (!isOpen) {
            onReply.accept(null);
            return;
        }
        group.time().note(server, () -> "is sent " + abridged(command));
        awaited.add(reply -> {
            group.time().note(server, () -> "answers " + abridged(command) + " with " + abridged(reply));
            if (reply != null) {
                onAnyReply.accept(command, reply);
            }
            onReply.accept(reply);
        });
        request(List.of(command));
    }

    private @Nullable Reply takeReply() {
        if (received.isEmpty()) {
            return null;
        }
        ByteArrayInputStream input = new ByteArrayInputStream(received.array(), 0, received.size());
        try {
            Reply reply = new ReplyReader(input).read();
            received.removeFirst(received.size() - input.available());
            return reply;
        } catch (EOFException e) {
            return null;
        } catch (IOException e) {
            throw new AssertionError("reply: " + server + " has sent what is not RESP", e);
        }
    }

    private static String abridged(@Nullable Object words) {
        String text = String.valueOf(words).replaceAll("\\R", " ");
        return text.length() > 160 ? text.substring(0, 160) + "..." : text;
    }
}
