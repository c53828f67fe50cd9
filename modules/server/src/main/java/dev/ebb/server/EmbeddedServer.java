package dev.ebb.server;

import static java.util.Objects.requireNonNull;

import dev.ebb.replication.Replication;
import dev.ebb.server.config.ConfigException;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.agrona.concurrent.EpochClock;

/** A server on a thread of its own, in a JVM whose logging and signals it leaves alone. Any thread may call it. */
@SuppressWarnings("FutureReturnValueIgnored") // Each is a future that is held already.
public final class EmbeddedServer {
    /** The stack size that the launcher gives a server's thread. Nested Lua calls need it. */
    private static final long STACK_BYTES = 4 << 20;

    private final CompletableFuture<Server> serving = new CompletableFuture<>();

    /** Gives the exit status. */
    private final CompletableFuture<Integer> closed = new CompletableFuture<>();

    private EmbeddedServer() {}

    /**
     * Returns once the data is loaded. A member of a group gets its data from the group later, so for a member it
     * returns once the server listens.
     *
     * @param arguments those of {@code ebb server}
     * @throws IOException if the server does not start. All its resources have been released by then.
     */
    public static EmbeddedServer start(String name, List<String> arguments, EpochClock wall) throws IOException {
        EmbeddedServer server = new EmbeddedServer();
        Thread thread = new Thread(null, () -> server.live(arguments, wall), "ebb-" + name, STACK_BYTES);
        thread.setDaemon(true);
        thread.start();
        try {
            server.serving.join();
            return server;
        } catch (CompletionException e) {
            server.closed.join();
            Throwable cause = requireNonNull(e.getCause());
            throw new IOException(name + " does not start: " + cause.getMessage(), cause);
        }
    }

    /** False after a crash, a SHUTDOWN or an internal error. */
    public boolean isRunning() {
        return !closed.isDone();
    }

    /** What a process would have exited with. It is empty while the server runs. */
    public Optional<Integer> exitStatus() {
        return Optional.ofNullable(closed.getNow(null));
    }

    /** Begins a shutdown, as SIGTERM does for a process. */
    public void terminate() {
        tell(server -> server.requestShutdown(Server.EMBEDDER));
    }

    /** Makes it look at its clock, which has jumped. */
    public void wake() {
        tell(server -> server.execute(() -> {}));
    }

    /**
     * Runs an action on the server's thread, where no password or pause stands in its way. A script runs to its end first.
     *
     * @return empty if the server has stopped, or is a member of a group
     */
    public <T> Optional<T> onReplication(Function<Replication, T> action) {
        CompletableFuture<Optional<T>> result = new CompletableFuture<>();
        tell(server -> result.completeAsync(() -> server.replication().map(action), server::execute));
        CompletableFuture.anyOf(result, closed).join();
        return result.isDone() ? result.join() : Optional.empty();
    }

    /**
     * Returns once the server's thread stands still. The operating system goes on accepting connections for it, and
     * nothing is read or answered. Other threads, such as a member's Raft, run on.
     */
    public void pause() {
        tell(server -> CompletableFuture.anyOf(server.pause(), closed).join());
    }

    public void resume() {
        tell(Server::resume);
    }

    /** Stops it with no save, flush or wait for replicas, and returns when its ports, files and memory are free. */
    public void crash() {
        tell(Server::crash);
        closed.join();
    }

    private void tell(Consumer<Server> message) {
        try {
            message.accept(serving.join());
        } catch (RejectedExecutionException e) {
            // It is stopping by itself.
        }
    }

    private void live(List<String> arguments, EpochClock wall) {
        int status = 1;
        // Netty's own pool belongs to the JVM, and would keep its memory after this server has gone.
        try (Server server = new Server(wall, new UnpooledByteBufAllocator(true))) {
            server.configuration().load(arguments);
            server.ready().whenComplete((ready, failure) -> {
                if (failure == null) {
                    serving.complete(server);
                } else {
                    serving.completeExceptionally(failure);
                }
            });
            status = server.run();
        } catch (ConfigException | IOException e) {
            serving.completeExceptionally(e);
        } catch (RuntimeException | Error e) {
            serving.completeExceptionally(e);
            throw e;
        } finally {
            serving.completeExceptionally(new IOException("it stopped before it had loaded its data"));
            closed.complete(status);
        }
    }
}
