package dev.ebb.server.net;

import io.netty.channel.Channel;
import io.netty.channel.IoEvent;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoEvent;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.unix.FileDescriptor;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Stands between epoll and a Netty {@link Channel}, and lets a client's socket be read by its {@link DirectReader}. */
final class ClientHandle implements EpollIoHandle {
    private final EpollIoHandle netty;
    private final IntFunction<@Nullable ClientChannel> clientsByDescriptor;

    ClientHandle(EpollIoHandle netty, IntFunction<@Nullable ClientChannel> clientsByDescriptor) {
        this.netty = netty;
        this.clientsByDescriptor = clientsByDescriptor;
    }

    @Override
    public void handle(IoRegistration registration, IoEvent event) {
        boolean isOnlyReadable = ((EpollIoEvent) event).ops().equals(EpollIoOps.EPOLLIN);
        ClientChannel client = isOnlyReadable ? clientsByDescriptor.apply(fd().intValue()) : null;
        if (client == null || !client.readDirectly()) {
            netty.handle(registration, event);
        }
    }

    @Override
    public FileDescriptor fd() {
        return netty.fd();
    }

    @Override
    public void registered() {
        netty.registered();
    }

    @Override
    public void unregistered() {
        netty.unregistered();
    }

    @Override
    public void close() throws Exception {
        netty.close();
    }
}
