package dev.ebb.consensus.ratis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.raft.OlderReleaseException;
import dev.ebb.consensus.setup.PeerAddress;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.ClientCall;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.Status;

/**
 * The calls to one peer about one topic, on a gRPC stream that lasts as long as its connection. Only the thread of the
 * {@link PeerChannels} touches it.
 *
 * <p>gRPC would buffer without limit for a peer that is paused. So a request waits here until the stream has room, where
 * it can still be dropped when its caller's patience ends.
 */
final class LinkStream extends ClientCall.Listener<LinkFrame> {
    static final int MAX_OPEN_CALLS = 4096;
    private static final long MAX_UNSENT_BYTES = PeerChannels.MAX_MESSAGE_BYTES;

    /** A connection that loses its packets reports nothing for minutes, so it is given up after this much silence. */
    private static final Duration MAX_SILENCE = Duration.ofSeconds(3);

    private record OpenCall(CompletableFuture<byte[]> answer, Future<?> timeout) {}

    private final Map<Long, OpenCall> open = new HashMap<>();
    private final Map<Long, byte[]> unsent = new LinkedHashMap<>();
    private final PeerAddress peer;
    private final PeerChannels channels;
    private final ManagedChannel channel;
    private final ClientCall<LinkFrame, LinkFrame> stream;
    private long nextId;
    private long unsentBytes;
    /** Whether a call has begun since the last answer, and when the first such call began. */
    private boolean isAwaiting;

    private long awaitingSinceNanos;
    private boolean isClosed;

    private LinkStream(PeerAddress peer, Links.Topic topic, PeerChannels channels) {
        this.peer = peer;
        this.channels = channels;
        channel = channels.to(peer);
        stream = channel.newCall(LinkFrame.methodFor(topic), CallOptions.DEFAULT);
    }

    static LinkStream open(PeerAddress peer, Links.Topic topic, PeerChannels channels) {
        LinkStream link = new LinkStream(peer, topic, channels);
        link.stream.start(link, new Metadata());
        link.stream.request(1);
        return link;
    }

    boolean takesCalls() {
        return !isClosed && !channel.isShutdown();
    }

    void call(byte[] request, Duration patience, CompletableFuture<byte[]> answer) {
        if (open.size() >= MAX_OPEN_CALLS || unsentBytes + request.length > MAX_UNSENT_BYTES) {
            answer.completeExceptionally(new IOException("too many calls are waiting for " + peer.name()));
            return;
        }
        if (!isAwaiting) {
            isAwaiting = true;
            awaitingSinceNanos = System.nanoTime();
        }
        long id = nextId++;
        open.put(
                id,
                new OpenCall(
                        answer, channels.loop().schedule(() -> timeOut(id), patience.toNanos(), TimeUnit.NANOSECONDS)));
        unsent.put(id, request);
        unsentBytes += request.length;
        onReady();
    }

    /** A stream whose channel has been discarded ends with its last call, which lets that channel close. */
    void endIfSpent() {
        if (!isClosed && channel.isShutdown() && open.isEmpty()) {
            close(new IOException("the connection to " + peer.name() + " has been given up"));
        }
    }

    void close(IOException reason) {
        isClosed = true;
        stream.cancel(reason.getMessage(), null);
        List.copyOf(open.keySet()).forEach(id -> fail(id, reason));
    }

    @Override
    public void onReady() {
        while (!isClosed && !unsent.isEmpty() && stream.isReady()) {
            long id = unsent.keySet().iterator().next();
            byte[] request = requireNonNull(unsent.remove(id));
            unsentBytes -= request.length;
            stream.sendMessage(new LinkFrame(id, false, request));
        }
    }

    @Override
    public void onMessage(LinkFrame frame) {
        isAwaiting = false;
        stream.request(1);
        if (frame.isFailure()) {
            fail(frame.id(), new IOException(peer.name() + " cannot answer: " + new String(frame.body(), UTF_8)));
        } else {
            end(frame.id()).ifPresent(answer -> answer.complete(frame.body()));
        }
        endIfSpent();
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
        if (!isClosed) {
            channels.noteFailure(peer, channel, status);
            close(
                    status.getCode() == Status.Code.UNIMPLEMENTED
                            ? new OlderReleaseException(peer.name())
                            : new IOException(peer.name() + " cannot be reached", status.asException()));
        }
    }

    private void timeOut(long id) {
        if (isAwaiting && System.nanoTime() - awaitingSinceNanos >= MAX_SILENCE.toNanos()) {
            channels.noteFailure(peer, channel, Status.DEADLINE_EXCEEDED);
        }
        fail(id, new IOException(peer.name() + " has not answered in time"));
        endIfSpent();
    }

    private void fail(long id, IOException reason) {
        end(id).ifPresent(answer -> answer.completeExceptionally(reason));
    }

    /** Forgets a call, and gives its future unless it had ended already. */
    private Optional<CompletableFuture<byte[]>> end(long id) {
        byte[] request = unsent.remove(id);
        if (request != null) {
            unsentBytes -= request.length;
        }
        OpenCall call = open.remove(id);
        if (call == null) {
            return Optional.empty();
        }
        call.timeout.cancel(false);
        return Optional.of(call.answer);
    }
}
