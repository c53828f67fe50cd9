package dev.ebb.sharding.links;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.LineReader;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.sharding.state.ShardState;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/**
 * Calls between the nodes of a cluster. They use the Raft port, and so its TLS, its authorities and its routes. Only the
 * server's thread uses this class, and handlers and answers run on it.
 *
 * <p>Each call's envelope names the cluster and the shard that it is meant for. So a group that has come to stand at the
 * address of another, such as one that has lost its disks, takes no call for it.
 */
public final class ShardLinks {
    /** It refuses a call by throwing, or by failing its answer. */
    public interface Handler {
        CompletableFuture<Line> answer(Message call);
    }

    /** A node, and the id of the shard that it is taken to belong to. */
    public record Callee(PeerAddress address, String shardId) {}

    private static final long FORMAT = 1;
    private static final String RESTORED = "it was restored from a backup, and has yet to learn which slots it owns";
    private static final Slice NO_PAYLOAD = Slice.of(new byte[0]);

    private final Map<Subject, Handler> handlers = new EnumMap<>(Subject.class);
    private final Links links;
    private final ShardState state;
    private final Executor loop;

    public ShardLinks(Links links, ShardState state, Executor loop) {
        this.links = links;
        this.state = state;
        this.loop = loop;
        Stream.of(Subject.values())
                .map(subject -> subject.topic)
                .distinct()
                .forEach(topic -> links.serve(topic, this::receive));
    }

    public void serve(Subject subject, Handler handler) {
        handlers.put(subject, handler);
    }

    public CompletableFuture<LineReader> call(Callee callee, Subject subject, Line words, Duration patience) {
        return call(callee, subject, words, NO_PAYLOAD, patience);
    }

    /** The request arrives once at most, and may overtake an earlier one. This node must belong to a cluster. */
    public CompletableFuture<LineReader> call(
            Callee callee, Subject subject, Line words, Slice payload, Duration patience) {
        if (state.isRestored() && subject != Subject.RECORD) {
            // A restored group may be a copy of a shard that is still running elsewhere, and the cluster must not
            // mistake its calls for that shard's.
            return CompletableFuture.failedFuture(new RefusedCall(RESTORED));
        }
        String clusterId = requireNonNull(state.settled()).map().clusterId();
        Line envelope = new Line().add(FORMAT).add(subject).add(clusterId).add(callee.shardId);
        return links.call(callee.address, subject.topic, Message.encode(envelope, words, payload), patience)
                .whenCompleteAsync((answer, failure) -> {}, loop)
                .thenApply(answer -> new LineReader(new String(answer, US_ASCII)));
    }

    private CompletableFuture<byte[]> receive(byte[] request) {
        return CompletableFuture.completedFuture(request)
                .thenApply(Message::decode)
                .thenComposeAsync(this::dispatch, loop)
                .thenApply(answer -> answer.toString().getBytes(US_ASCII));
    }

    private CompletableFuture<Line> dispatch(Message call) {
        LineReader envelope = call.words();
        if (envelope.number() != FORMAT) {
            throw new RefusedCall("it cannot read calls of a later release");
        }
        Subject subject = envelope.constant(Subject.class);
        String clusterId = envelope.text();
        String shardId = envelope.text();
        ShardRecord own = state.settled();
        boolean isForThisShard = own != null
                && own.map().clusterId().equals(clusterId)
                && own.id().equals(shardId);
        if (!isForThisShard && subject != Subject.JOIN) {
            throw new RefusedCall("it is not that shard of this cluster");
        }
        if (state.isRestored() && subject != Subject.RECORD && subject != Subject.ANNOUNCE) {
            throw new RefusedCall(RESTORED);
        }
        return requireNonNull(handlers.get(subject)).answer(call);
    }
}
