package dev.ebb.server.replication;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.io.Worker;
import dev.ebb.replication.link.Address;
import dev.ebb.replication.link.Dialer;
import dev.ebb.replication.link.PrimaryLink;
import dev.ebb.server.net.Buffers;
import dev.ebb.server.net.Reactor;
import dev.ebb.server.tls.Tls;
import io.netty.buffer.ByteBuf;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Opens links to a primary on the server's own event loop. */
public final class SocketDialer implements Dialer {
    private static final int MIN_READ_BYTES = 1024;
    private static final int MAX_READ_BYTES = 64 * 1024;
    /** More than a client gets, as the stream carries the writes of them all. */
    private static final int READS_PER_TURN = 8;

    private final Reactor reactor;
    private final Worker resolver;
    private final Tls tls;

    /** @param resolver looks names up, which can block for seconds */
    public SocketDialer(Reactor reactor, Worker resolver, Tls tls) {
        this.tls = tls;
        this.reactor = reactor;
        this.resolver = resolver;
    }

    @Override
    public PrimaryLink dial(Address address, Listener listener) {
        SocketLink link = new SocketLink(listener);
        AtomicReference<InetAddress> resolved = new AtomicReference<>();
        resolver.submit(() -> resolved.set(InetAddress.getByName(address.host())), failure -> {
            if (failure == null) {
                link.connect(new InetSocketAddress(resolved.get(), address.port()));
            } else {
                listener.closed("its name cannot be resolved: " + failure.getMessage());
            }
        });
        return link;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure arrives at the listener, or at exceptionCaught.
    private final class SocketLink extends ChannelInboundHandlerAdapter implements PrimaryLink {
        private final Listener listener;
        private @Nullable Channel channel;
        private boolean closed;
        private String cause = "it closed the connection";

        SocketLink(Listener listener) {
            this.listener = listener;
        }

        void connect(InetSocketAddress address) {
            if (closed) {
                return;
            }
            ChannelFuture connecting = reactor.newDialer()
                    .option(ChannelOption.TCP_NODELAY, true)
                    .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 0)
                    .option(
                            ChannelOption.RECVBUF_ALLOCATOR,
                            new AdaptiveRecvByteBufAllocator(MIN_READ_BYTES, MIN_READ_BYTES, MAX_READ_BYTES)
                                    .maxMessagesPerRead(READS_PER_TURN))
                    .handler(this)
                    .connect(address);
            channel = connecting.channel();
            connecting.addListener(result -> {
                if (!result.isSuccess() && !closed) {
                    listener.closed(String.valueOf(result.cause().getMessage()));
                }
            });
        }

        @Override
        public void handlerAdded(ChannelHandlerContext context) {
            if (tls.isForReplication()) {
                context.pipeline().addFirst(tls.newClientHandler());
            }
        }

        @Override
        public void channelActive(ChannelHandlerContext context) {
            channel = context.channel();
            listener.connected();
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            listener.received(Buffers.moveTo(listener.input(), (ByteBuf) message));
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            listener.closed(cause);
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
            if (!(Tls.isRefusal(failure)
                    || failure instanceof IOException
                    || failure instanceof OutOfMemoryError
                    || failure instanceof MemoryExhaustedException)) {
                reactor.fail(failure);
            }
            if (!closed) {
                cause = Tls.isRefusal(failure) ? Tls.reason(failure) : failure.toString();
            }
            close();
        }

        @Override
        public void send(Slice bytes) {
            Buffers.send(requireNonNull(channel), bytes);
        }

        @Override
        public boolean hasRoom() {
            return channel != null && channel.isWritable();
        }

        @Override
        public void setReading(boolean reads) {
            requireNonNull(channel).config().setAutoRead(reads);
        }

        @Override
        public void close() {
            closed = true;
            if (channel != null) {
                channel.close();
            }
        }
    }
}
