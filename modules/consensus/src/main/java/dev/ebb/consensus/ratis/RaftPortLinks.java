package dev.ebb.consensus.ratis;

import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.setup.PeerAddress;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;

/**
 * Ebb's calls between members, over gRPC on the Raft port.
 *
 * <p>A lone read waits for one of these calls, so each is a single message on a stream that is already open. It passes
 * through one thread of the network on each side, and through no other.
 */
final class RaftPortLinks implements Links, AutoCloseable {
    private record Destination(PeerAddress peer, Topic topic) {}

    private final PeerChannels channels;
    private final LinkService service;

    // Only the thread of the channels touches these.
    private final Map<Destination, LinkStream> streams = new HashMap<>();
    private boolean isClosed;

    RaftPortLinks(PeerChannels channels, LinkService service) {
        this.channels = channels;
        this.service = service;
    }

    @Override
    public CompletableFuture<byte[]> call(PeerAddress peer, Topic topic, byte[] request, Duration patience) {
        if (request.length > LinkFrame.MAX_BODY_BYTES) {
            return CompletableFuture.failedFuture(new IOException(
                    "a request to another member may have " + LinkFrame.MAX_BODY_BYTES + " bytes at most"));
        }
        CompletableFuture<byte[]> answer = new CompletableFuture<>();
        try {
            channels.loop().execute(() -> send(new Destination(peer, topic), request, patience, answer));
        } catch (RejectedExecutionException e) {
            answer.completeExceptionally(stopping());
        }
        return answer;
    }

    @Override
    public void serve(Topic topic, Handler handler) {
        service.serve(topic, handler);
    }

    /** Fails the calls that are under way. It comes before the channels are closed. */
    @Override
    public void close() {
        channels.loop().execute(() -> {
            isClosed = true;
            streams.values().forEach(stream -> stream.close(stopping()));
        });
    }

    private void send(Destination destination, byte[] request, Duration patience, CompletableFuture<byte[]> answer) {
        if (isClosed) {
            answer.completeExceptionally(stopping());
            return;
        }
        try {
            streamTo(destination).call(request, patience, answer);
        } catch (RuntimeException e) {
            answer.completeExceptionally(e);
        }
    }

    private LinkStream streamTo(Destination destination) {
        LinkStream last = streams.get(destination);
        if (last != null && last.takesCalls()) {
            return last;
        }
        if (last != null) {
            last.endIfSpent();
        }
        LinkStream opened = LinkStream.open(destination.peer, destination.topic, channels);
        streams.put(destination, opened);
        return opened;
    }

    private static IOException stopping() {
        return new IOException("this node is stopping");
    }
}
