package dev.ebb.server.net;

import dev.ebb.server.clients.Clients;
import dev.ebb.server.clients.Connection;
import dev.ebb.server.clients.Transport;
import dev.ebb.server.tls.Tls;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries one client's bytes between its channel and its connection. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write arrives at exceptionCaught.
public final class ClientChannel extends ChannelInboundHandlerAdapter implements Transport {
    private static final Logger LOG = LoggerFactory.getLogger(ClientChannel.class);

    private final Reactor reactor;
    private final Channel channel;
    private final boolean isPlain;
    private final Connection connection;

    ClientChannel(Reactor reactor, Channel channel, boolean isPlain, Clients clients) {
        this.isPlain = isPlain;
        this.reactor = reactor;
        this.channel = channel;
        connection = clients.accept(this);
    }

    public Channel channel() {
        return channel;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        connection.received(Buffers.moveTo(connection.input(), (ByteBuf) message));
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
    public void send(byte[] bytes, int from, int length) {
        int sent = isPlain && unsentBytes() == 0 ? reactor.directIo().trySend(channel, bytes, from, length) : 0;
        if (sent < length) {
            Buffers.send(channel, bytes, from + sent, length - sent);
        }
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
        return channel.remoteAddress() instanceof InetSocketAddress address
                ? NetUtil.toSocketAddressString(address)
                : localAddress();
    }

    @Override
    public String localAddress() {
        return channel.localAddress() instanceof InetSocketAddress address
                ? NetUtil.toSocketAddressString(address)
                : channel.parent().localAddress() + ":0";
    }

    @Override
    public boolean isLocal() {
        return channel.remoteAddress() instanceof InetSocketAddress address
                ? address.getAddress().isLoopbackAddress()
                : !(channel.parent().localAddress() instanceof InetSocketAddress);
    }
}
