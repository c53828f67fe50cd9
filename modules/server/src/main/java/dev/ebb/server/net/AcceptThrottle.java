package dev.ebb.server.net;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stops all listeners from accepting while no descriptor can be spared, or just after the OS has failed an accept. New
 * clients wait in the OS's queue meanwhile. Without the pause, a failing listener would be ready again at once, and spin.
 */
@ChannelHandler.Sharable
@SuppressWarnings("FutureReturnValueIgnored") // The timer's task cannot fail.
final class AcceptThrottle extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(AcceptThrottle.class);
    private static final long RETRY_MS = 100;

    private final List<Channel> listeners;
    private final SocketBudget budget;
    private boolean isBackingOff;
    private boolean hasLoggedFailure;

    private AcceptThrottle(List<Channel> listeners, SocketBudget budget) {
        this.listeners = List.copyOf(listeners);
        this.budget = budget;
    }

    /** Lets the listeners begin to accept. */
    static void start(List<Channel> listeners, SocketBudget budget) {
        AcceptThrottle throttle = new AcceptThrottle(listeners, budget);
        listeners.forEach(listener -> listener.pipeline().addFirst(throttle));
        throttle.update();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object accepted) {
        hasLoggedFailure = false;
        budget.opened();
        context.fireChannelRead(accepted);
        // Only a channel that has been registered, as this one now has, can tell listeners that it has closed.
        ((Channel) accepted).closeFuture().addListener(closed -> {
            budget.closed();
            update();
        });
        update();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (!hasLoggedFailure) {
            hasLoggedFailure = true;
            LOG.warn("Cannot accept clients for now, and will keep trying: {}", cause.toString());
        }
        isBackingOff = true;
        update();
        context.executor().schedule(this::retry, RETRY_MS, TimeUnit.MILLISECONDS);
    }

    private void retry() {
        isBackingOff = false;
        update();
    }

    private void update() {
        for (Channel listener : listeners) {
            listener.config().setAutoRead(budget.hasRoom() && !isBackingOff);
        }
    }
}
