package dev.ebb.server;

import dev.ebb.base.io.Disk;
import dev.ebb.base.settings.Thresholds;
import dev.ebb.server.config.ConfigException;
import dev.ebb.server.host.UnloggedThreads;
import dev.ebb.server.warmup.Throwaway;
import io.netty.channel.ChannelFuture;
import io.netty.util.concurrent.FastThreadLocal;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a {@link Server} for a rehearsal. Nothing that it logs or throws reaches the process's log. */
@SuppressWarnings("FutureReturnValueIgnored") // Each is a future that is held already.
public final class ThrowawayServer implements Throwaway {
    private final CompletableFuture<Server> serving = new CompletableFuture<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private @Nullable ChannelFuture listener;

    private ThrowawayServer() {}

    public static Throwaway.Factory factory() {
        ThreadGroup threads = new UnloggedThreads();
        return (arguments, disk, thresholds) -> {
            ThrowawayServer server = new ThrowawayServer();
            Thread thread = new Thread(threads, () -> server.live(arguments, disk, thresholds), "ebb-throwaway");
            thread.setDaemon(true);
            thread.start();
            server.await(server.serving);
            return server;
        };
    }

    @Override
    public InetSocketAddress openPort() throws IOException {
        listener = ask(server -> server.listeners().openLoopbackPort());
        if (!listener.isSuccess()) {
            throw new IOException("a throwaway server cannot listen: " + listener.cause());
        }
        return (InetSocketAddress) listener.channel().localAddress();
    }

    @Override
    public void closePort() throws IOException {
        ChannelFuture opened = listener;
        listener = null;
        if (opened != null) {
            ask(server -> opened.channel().close());
        }
    }

    @Override
    public void close() {
        try {
            serving.join().crash();
        } catch (RejectedExecutionException e) {
            // It is stopping by itself.
        }
        closed.join();
    }

    /** Starts an operation on the server's thread, and waits until it has succeeded or failed. */
    private ChannelFuture ask(Function<Server, ChannelFuture> operation) throws IOException {
        Server server = serving.join();
        CompletableFuture<ChannelFuture> done = new CompletableFuture<>();
        server.execute(() -> {
            ChannelFuture started = operation.apply(server);
            started.addListener(ended -> done.complete(started));
        });
        return await(done);
    }

    private <T> T await(CompletableFuture<T> result) throws IOException {
        try {
            CompletableFuture.anyOf(result, closed).join();
            if (result.isDone()) {
                return result.join();
            }
            throw new IOException("a throwaway server has stopped");
        } catch (CompletionException e) {
            throw new IOException("a throwaway server does not start: " + e.getCause(), e);
        }
    }

    private void live(List<String> arguments, Disk disk, Thresholds thresholds) {
        try (Server server = new Server(disk, thresholds)) {
            server.configuration().load(arguments);
            server.ready().thenRun(() -> serving.complete(server));
            server.runUnannounced();
        } catch (ConfigException | IOException | RuntimeException | Error e) {
            serving.completeExceptionally(e);
        } finally {
            closed.complete(null);
            // Netty's pool keeps some buffers for each thread.
            FastThreadLocal.removeAll();
        }
    }
}
