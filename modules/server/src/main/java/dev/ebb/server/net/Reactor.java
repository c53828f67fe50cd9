package dev.ebb.server.net;

import dev.ebb.base.time.Chore;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;
import java.nio.channels.spi.SelectorProvider;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The one thread's wait for sockets, and for tasks from other threads. It uses epoll where that loads. */
public final class Reactor implements Executor, AutoCloseable {
    private static final long NO_WAIT = -1;
    private static final long CLOSE_SECONDS = 5;

    private final boolean epoll = Epoll.isAvailable();
    private final Int2ObjectHashMap<ClientChannel> clientsByDescriptor = new Int2ObjectHashMap<>();
    private final ManualIoEventLoop loop = new ManualIoEventLoop(
            Thread.currentThread(),
            epoll
                    ? StickyEpollHandler.newFactory(handle -> new ClientHandle(handle, clientsByDescriptor::get))
                    : NioIoHandler.newFactory());
    private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
    private final ByteBufAllocator buffers;
    private final DirectSocketIo directIo;
    private boolean hasSkippedSockets;
    private @Nullable Throwable failure;

    public Reactor(ByteBufAllocator buffers) {
        this.buffers = buffers;
        directIo = new DirectSocketIo(buffers);
    }

    /**
     * Handles the sockets and tasks that are ready, after waiting at most {@code waitNanos} for one to be.
     *
     * @param lingerNanos for this first part of the wait, only a task ends it, and if one comes the sockets are not
     *     read in this call. They are never skipped twice in a row, so that work which renews itself, such as expiry,
     *     cannot shut clients out.
     */
    public void poll(long waitNanos, long lingerNanos) {
        boolean lingers = !hasSkippedSockets && Math.min(waitNanos, lingerNanos) > 0;
        hasSkippedSockets = lingers && runNextTask(Math.min(waitNanos, lingerNanos));
        if (!hasSkippedSockets) {
            turnLoop(lingers || !tasks.isEmpty() ? Chore.AT_ONCE : waitNanos);
        }
        runTasks();
    }

    /** Handles the sockets that are ready, and keeps tasks for the next {@link #poll}, which must not be running. */
    public void pollSockets() {
        turnLoop(Chore.AT_ONCE);
    }

    /** Any thread may call this. */
    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        // An empty task in Netty's own queue wakes the loop, with no race against its falling asleep.
        loop.execute(() -> {});
    }

    private void turnLoop(long waitNanos) {
        loop.run(waitNanos == Chore.AT_ONCE ? NO_WAIT : waitNanos);
        throwFailure();
    }

    /** Returns false if none has come in time. */
    private boolean runNextTask(long waitNanos) {
        try {
            Runnable task = tasks.poll(waitNanos, TimeUnit.NANOSECONDS);
            if (task != null) {
                runTask(task);
            }
            return task != null;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Runs the tasks that are queued now. Any that they add wait for the next turn. */
    private void runTasks() {
        for (int left = tasks.size(); left > 0; left--) {
            runTask(tasks.remove());
        }
        throwFailure();
    }

    private void throwFailure() {
        if (failure != null) {
            throw new IllegalStateException(failure);
        }
    }

    private void runTask(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            fail(e);
        }
    }

    /** Netty would log a broken invariant and go on. This makes {@link #poll} throw it. */
    public void fail(Throwable cause) {
        failure = failure == null ? cause : failure;
    }

    ServerBootstrap newListener(SocketProtocolFamily family) {
        ChannelFactory<ServerChannel> factory = () -> epoll
                ? new EpollServerSocketChannel(family)
                : new NioServerSocketChannel(SelectorProvider.provider(), family);
        return new ServerBootstrap().group(loop).channelFactory(factory).childOption(ChannelOption.ALLOCATOR, buffers);
    }

    ServerBootstrap newUnixListener() throws IOException {
        if (!epoll) {
            throw new IOException("Unix sockets need Netty's native transport, which does not load on this machine");
        }
        return new ServerBootstrap()
                .group(loop)
                .channel(EpollServerDomainSocketChannel.class)
                .childOption(ChannelOption.ALLOCATOR, buffers);
    }

    public Bootstrap newDialer() {
        return new Bootstrap()
                .group(loop)
                .channel(epoll ? EpollSocketChannel.class : NioSocketChannel.class)
                .option(ChannelOption.ALLOCATOR, buffers);
    }

    /** Turns the loop until an operation on one of its channels is complete. */
    void await(ChannelFuture future) {
        while (!future.isDone()) {
            loop.runNow();
        }
    }

    /** Until its socket closes, lets this client try to read the socket directly before Netty does. */
    @SuppressWarnings("FutureReturnValueIgnored") // It returns the same future.
    void offerReadsTo(ClientChannel client) {
        int descriptor = client.descriptor();
        clientsByDescriptor.put(descriptor, client);
        client.channel().closeFuture().addListener(closed -> clientsByDescriptor.remove(descriptor, client));
    }

    DirectSocketIo directIo() {
        return directIo;
    }

    boolean usesEpoll() {
        return epoll;
    }

    /** Closes every channel. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // This thread is the one that would complete it.
    public void close() {
        loop.shutdownGracefully(0, CLOSE_SECONDS, TimeUnit.SECONDS);
        while (!loop.isTerminated()) {
            runLastTasks();
            loop.runNow();
        }
        // One may have been accepted during the loop's last turn.
        runLastTasks();
        directIo.close();
    }

    private void runLastTasks() {
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            runTask(task);
        }
    }
}
