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
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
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
    private final List<Runnable> heldTasks = new ArrayList<>();
    private final ByteBufAllocator buffers;
    private final DirectSocketIo directIo;
    private boolean holdsTasks;
    private @Nullable Throwable failure;

    public Reactor(ByteBufAllocator buffers) {
        this.buffers = buffers;
        directIo = new DirectSocketIo(buffers);
    }

    /** Handles what is ready, after waiting at most so long for anything to be. */
    public void poll(long waitNanos) {
        if (heldTasks.isEmpty()) {
            turnLoop(waitNanos);
        } else {
            heldTasks.forEach(this::runTask);
            heldTasks.clear();
            turnLoop(Chore.AT_ONCE);
        }
    }

    /** Handles the sockets that are ready, and keeps tasks for the next {@link #poll}, which must not be running. */
    public void pollSockets() {
        holdsTasks = true;
        try {
            turnLoop(Chore.AT_ONCE);
        } finally {
            holdsTasks = false;
        }
    }

    private void turnLoop(long waitNanos) {
        loop.run(waitNanos == Chore.AT_ONCE ? NO_WAIT : waitNanos);
        if (failure != null) {
            throw new IllegalStateException(failure);
        }
    }

    /** Any thread may call this. */
    @Override
    public void execute(Runnable task) {
        loop.execute(() -> {
            if (holdsTasks) {
                heldTasks.add(task);
            } else {
                runTask(task);
            }
        });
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

    /** From now until its socket closes, the client is asked first whenever that is readable. */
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
            loop.runNow();
        }
        directIo.close();
    }
}
