package dev.ebb.consensus.simulation;

import static java.util.Objects.requireNonNull;

import dev.ebb.commands.pubsub.Topic;
import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.raft.OlderReleaseException;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.consensus.simulation.SimulatedNetwork.Traffic;
import dev.ebb.server.simulation.Timeline;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.logging.Handler;
import org.jspecify.annotations.Nullable;

/** One process's end of the network. It is the model of {@link Links}, and carries the model Raft's messages too. */
final class RaftPort implements Links {
    /** Takes a request at the peer, and may answer it later, or never. */
    interface Service<A> {
        void take(ModelRaft peer, Consumer<A> answer);
    }

    private final Map<Topic, Handler> handlers = new EnumMap<>(Topic.class);
    private final Timeline time;
    private final SimulatedNetwork network;
    private final PeerAddress address;
    private final SimulatedThread thread;
    private final boolean isOlderRelease;

    private @Nullable ModelRaft raft;

    /** @param isOlderRelease whether its member neither makes nor answers calls of {@link Links} */
    RaftPort(
            Timeline time,
            SimulatedNetwork network,
            PeerAddress address,
            SimulatedThread thread,
            boolean isOlderRelease) {
        this.time = time;
        this.network = network;
        this.address = address;
        this.thread = thread;
        this.isOlderRelease = isOlderRelease;
    }

    PeerAddress address() {
        return address;
    }

    /** It stands for all threads of the process but the server's. */
    SimulatedThread thread() {
        return thread;
    }

    void open(ModelRaft owner) {
        raft = owner;
        network.listen(this);
    }

    void close() {
        network.close(this);
    }

    @Override
    public void serve(Topic topic, Handler handler) {
        handlers.put(topic, handler);
    }

    @Override
    public CompletableFuture<byte[]> call(PeerAddress peer, Topic topic, byte[] request, Duration patience) {
        network.noteCall(new SimulatedNetwork.Call(address, peer, topic, request.length));
        return exchange(peer, Traffic.LINKS, patience, callee -> {
            if (isOlderRelease || callee.isOlderRelease) {
                return CompletableFuture.failedFuture(new OlderReleaseException(peer.name()));
            }
            Handler handler = callee.handlers.get(topic);
            return handler == null ? new CompletableFuture<>() : handler.answer(request);
        });
    }

    /** A request to a peer's Raft, which fails if no answer comes in time. */
    <A> CompletableFuture<A> ask(
            PeerAddress peer, Duration patience, Function<ModelRaft, CompletableFuture<A>> question) {
        return exchange(peer, Traffic.RAFT, patience, callee -> question.apply(requireNonNull(callee.raft)));
    }

    /** A message of Raft's own. Its sender hears nothing of a loss. */
    <A> void send(PeerAddress peer, Service<A> service, Consumer<A> onAnswer) {
        RaftPort callee = network.portAt(peer);
        if (callee != null) {
            Consumer<A> back = answer -> network.send(callee, this, Traffic.RAFT, () -> onAnswer.accept(answer));
            network.send(this, callee, Traffic.RAFT, () -> service.take(requireNonNull(callee.raft), back));
        }
    }

    private <A> CompletableFuture<A> exchange(
            PeerAddress peer, Traffic traffic, Duration patience, Function<RaftPort, CompletableFuture<A>> service) {
        CompletableFuture<A> outcome = new CompletableFuture<>();
        RaftPort callee = network.portAt(peer);
        if (callee != null) {
            BiConsumer<A, @Nullable Throwable> back = (answer, failure) -> network.send(callee, this, traffic, () -> {
                if (failure == null) {
                    outcome.complete(answer);
                } else {
                    outcome.completeExceptionally(failure);
                }
            });
            network.send(this, callee, traffic, () -> service.apply(callee).whenComplete(back));
        }
        thread.after(callee == null ? time.upTo(patience.toNanos()) : patience.toNanos(), () -> {
            if (!outcome.isDone()) {
                outcome.completeExceptionally(new Refusal(peer.name() + " does not answer"));
            }
        });
        return outcome;
    }
}
