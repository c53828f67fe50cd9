package dev.ebb.server.net;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollIoOps;
import java.util.function.UnaryOperator;

/**
 * Netty's epoll handler, except that a socket stays in the epoll set while it waits for nothing.
 *
 * <p>Netty 4.2.21 removes such a socket, and fails when it later has to wait for room to write. That is the fate of a
 * client that has stopped sending and reads slowly, which would lose the rest of its replies.
 */
final class StickyEpollHandler implements IoHandler {
    private final IoHandler epoll;
    private final UnaryOperator<EpollIoHandle> wrapping;

    private StickyEpollHandler(IoHandler epoll, UnaryOperator<EpollIoHandle> wrapping) {
        this.epoll = epoll;
        this.wrapping = wrapping;
    }

    /** @param wrapping gives what is to get a socket's events */
    static IoHandlerFactory newFactory(UnaryOperator<EpollIoHandle> wrapping) {
        return executor -> new StickyEpollHandler(EpollIoHandler.newFactory().newHandler(executor), wrapping);
    }

    @Override
    public IoRegistration register(IoHandle handle) throws Exception {
        return new Registration(epoll.register(wrapping.apply((EpollIoHandle) handle)));
    }

    @Override
    public void initialize() {
        epoll.initialize();
    }

    @Override
    public int run(IoHandlerContext context) {
        return epoll.run(context);
    }

    @Override
    public void prepareToDestroy() {
        epoll.prepareToDestroy();
    }

    @Override
    public void destroy() {
        epoll.destroy();
    }

    @Override
    public void wakeup() {
        epoll.wakeup();
    }

    @Override
    public boolean isCompatible(Class<? extends IoHandle> handleType) {
        return epoll.isCompatible(handleType);
    }

    private static final class Registration implements IoRegistration {
        private final IoRegistration original;
        private boolean isInSet;

        Registration(IoRegistration original) {
            this.original = original;
        }

        @Override
        public long submit(IoOps ops) {
            boolean wantsNothing = ops.equals(EpollIoOps.NONE);
            isInSet |= !wantsNothing;
            // A hang-up is reported whatever is asked for. With edge triggering it wakes the loop only once.
            return original.submit(wantsNothing && isInSet ? EpollIoOps.EPOLLET : ops);
        }

        @Override
        @SuppressWarnings("TypeParameterUnusedInFormals") // The signature is Netty's.
        public <T> T attachment() {
            return original.attachment();
        }

        @Override
        public boolean isValid() {
            return original.isValid();
        }

        @Override
        public boolean cancel() {
            return original.cancel();
        }
    }
}
