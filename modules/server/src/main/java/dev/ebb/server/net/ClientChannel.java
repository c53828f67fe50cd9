package dev.ebb.server.net;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.bytes.Slice;
import dev.ebb.server.clients.Clients;
import dev.ebb.server.clients.Connection;
import dev.ebb.server.clients.Transport;
import dev.ebb.server.tls.Tls;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries one client's bytes between its channel and its connection. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write arrives at exceptionCaught.
public final class ClientChannel extends ChannelInboundHandlerAdapter implements Transport {
    private static final Logger LOG = LoggerFactory.getLogger(ClientChannel.class);

    /** When a socket is full, this much goes to Netty's queue, whose write then tells when there is room again. */
    private static final int PROBE_BYTES = 4096;

    /** Under TLS, or without epoll, every byte passes through that queue. */
    private static final int MAX_QUEUED_BYTES = 64 * 1024;

    private final Reactor reactor;
    private final Channel channel;
    private final boolean isPlain;
    private final Connection connection;
    private final @Nullable DirectReader directReader;

    // Each address is formatted once, when it is first asked for.
    private @Nullable String remoteAddress;
    private @Nullable String localAddress;

    ClientChannel(Reactor reactor, Channel channel, boolean isPlain, Clients clients) {
        this.isPlain = isPlain;
        this.reactor = reactor;
        this.channel = channel;
        connection = clients.accept(this);
        directReader = isPlain && channel instanceof UnixChannel unix && unix.fd() instanceof Socket socket
                ? new DirectReader(reactor.directIo(), socket, connection)
                : null;
    }

    /** Returns false if it has left the socket for Netty to read. */
    boolean readDirectly() {
        try {
            return directReader != null && channel.isOpen() && channel.config().isAutoRead() && directReader.read();
        } catch (IOException | RuntimeException | Error e) {
            channel.pipeline().fireExceptionCaught(e);
            return true;
        }
    }

    public Channel channel() {
        return channel;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        try {
            connection.receive(bytes.internalNioBuffer(bytes.readerIndex(), bytes.readableBytes()));
        } finally {
            bytes.release();
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            connection.inputEnded();
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        connection.close();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (Tls.isRefusal(cause)) {
            LOG.debug("Closing the client at {}: {}", remoteAddress(), Tls.reason(cause));
        } else if (!(cause instanceof IOException || cause instanceof OutOfMemoryError)) {
            reactor.fail(cause);
        }
        connection.close();
    }

    @Override
    public void send(Slice bytes) {
        int sent = unsentBytes() == 0 ? sendDirectly(bytes) : 0;
        if (sent < bytes.length()) {
            Buffers.send(channel, bytes.part(sent, bytes.length() - sent));
        }
    }

    @Override
    public int offer(Slice bytes) {
        if (unsentBytes() > 0 || !channel.isActive()) {
            return 0;
        }
        int sent = sendDirectly(bytes);
        return sent == bytes.length() ? sent : queueSome(bytes, sent);
    }

    @Override
    public int offer(ByteChain chain, int count) {
        if (unsentBytes() > 0 || !channel.isActive()) {
            return 0;
        }
        int sent = sendsDirectly() ? reactor.directIo().trySend(channel, chain, count) : 0;
        return sent > 0 ? sent : queueSome(chain.piece(0, count, new Slice()), 0);
    }

    /** Passes Netty some of the bytes that follow those sent, and returns where they end. */
    private int queueSome(Slice bytes, int sent) {
        int queued = Math.min(bytes.length() - sent, sendsDirectly() ? PROBE_BYTES : MAX_QUEUED_BYTES);
        try {
            ChannelFuture write = channel.writeAndFlush(Buffers.copyOf(channel, bytes.part(sent, queued)));
            if (!write.isSuccess()) {
                write.addListener(this::written);
            }
        } catch (OutOfMemoryError e) {
            LOG.warn("Closing the client at {}: there is no memory to send its replies", remoteAddress());
            connection.close();
        }
        return sent + queued;
    }

    private void written(Future<?> write) {
        if (write.isSuccess()) {
            connection.drained();
        } else {
            channel.close();
        }
    }

    private boolean sendsDirectly() {
        return isPlain && channel instanceof UnixChannel;
    }

    private int sendDirectly(Slice bytes) {
        return sendsDirectly() ? reactor.directIo().trySend(channel, bytes) : 0;
    }

    @Override
    public int descriptor() {
        return channel instanceof UnixChannel unix ? unix.fd().intValue() : -1;
    }

    @Override
    public long unsentBytes() {
        ChannelOutboundBuffer unsent = channel.unsafe().outboundBuffer();
        return unsent == null ? 0 : unsent.totalPendingWriteBytes();
    }

    @Override
    public void finish() {
        channel.config().setAutoRead(false);
        channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
    }

    @Override
    public void close() {
        channel.close();
    }

    @Override
    public String remoteAddress() {
        if (remoteAddress == null) {
            remoteAddress = channel.remoteAddress() instanceof InetSocketAddress address
                    ? NetUtil.toSocketAddressString(address)
                    : localAddress();
        }
        return remoteAddress;
    }

    @Override
    public String localAddress() {
        if (localAddress == null) {
            localAddress = channel.localAddress() instanceof InetSocketAddress address
                    ? NetUtil.toSocketAddressString(address)
                    : channel.parent().localAddress() + ":0";
        }
        return localAddress;
    }

    @Override
    public boolean isLocal() {
        return channel.remoteAddress() instanceof InetSocketAddress address
                ? address.getAddress().isLoopbackAddress()
                : !(channel.parent().localAddress() instanceof InetSocketAddress);
    }
}
