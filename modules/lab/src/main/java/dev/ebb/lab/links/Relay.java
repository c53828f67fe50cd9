package dev.ebb.lab.links;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * One direction of one connection. As in a real partition, a cut reports no error: bytes are held back, and so is the
 * sender's close. If the sender closes during a cut, the bytes that are held are lost.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes its channel.
final class Relay extends ChannelInboundHandlerAdapter {
    private static final int MAX_HELD_BYTES = 4 << 20;

    private record Held(long arrivedNanos, ByteBuf bytes) {}

    /** The state of the connection's link just now. */
    interface Condition {
        boolean isCut();

        long delayNanos();
    }

    private final Deque<Held> held = new ArrayDeque<>();
    private final Channel from;
    private final Channel to;
    private final Condition condition;
    private final Consumer<ByteBuf> listener;
    private long heldBytes;
    private boolean ended;
    private boolean scheduled;

    Relay(Channel from, Channel to, Condition condition, Consumer<ByteBuf> listener) {
        this.from = from;
        this.to = to;
        this.condition = condition;
        this.listener = listener;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        listener.accept(bytes);
        heldBytes += bytes.readableBytes();
        held.add(new Held(System.nanoTime(), bytes));
        forward();
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        // The close future is used because channelInactive fires later, when the cut may have healed.
        from.closeFuture().addListener(closed -> {
            ended = true;
            forward();
        });
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        from.close();
    }

    /** Sends what is due. */
    void forward() {
        if (!to.isOpen() || (ended && condition.isCut())) {
            held.forEach(lost -> lost.bytes.release());
            held.clear();
            heldBytes = 0;
        }
        if (!condition.isCut()) {
            sendDue();
            if (ended && held.isEmpty()) {
                to.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
            }
        }
        from.config().setAutoRead(heldBytes < MAX_HELD_BYTES);
    }

    private void sendDue() {
        while (!held.isEmpty()) {
            long waitNanos = held.element().arrivedNanos + condition.delayNanos() - System.nanoTime();
            if (waitNanos > 0) {
                forwardAfter(waitNanos);
                return;
            }
            ByteBuf bytes = held.remove().bytes;
            int count = bytes.readableBytes();
            to.writeAndFlush(bytes).addListener(written -> noteSent(count));
        }
    }

    private void noteSent(int count) {
        heldBytes -= count;
        from.config().setAutoRead(heldBytes < MAX_HELD_BYTES);
    }

    private void forwardAfter(long nanos) {
        if (!scheduled) {
            scheduled = true;
            // The wait is capped, so that shortening a delay takes effect on the bytes that are already held.
            from.eventLoop()
                    .schedule(
                            () -> {
                                scheduled = false;
                                forward();
                            },
                            Math.min(nanos, TimeUnit.MILLISECONDS.toNanos(20)),
                            TimeUnit.NANOSECONDS);
        }
    }
}
