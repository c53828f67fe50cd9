package dev.ebb.server.net;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.ListSyntax;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.server.clients.Clients;
import dev.ebb.server.host.DataFolder;
import dev.ebb.server.host.Descriptors;
import dev.ebb.server.host.FileErrors;
import dev.ebb.server.tls.Tls;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.epoll.EpollSocketChannelConfig;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.unix.IntegerUnixChannelOption;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The addresses on which the server takes clients. */
public final class Listeners {
    private static final Logger LOG = LoggerFactory.getLogger(Listeners.class);
    private static final int MAX_PORT = 65_535;

    /** Reads from one socket are limited in each turn, so that a busy client doesn't keep the others waiting. */
    private static final int READS_PER_TURN = 2;

    private static final int KEEPALIVE_PROBES = 3;
    /** Linux's numbers for IPPROTO_IPV6 and IPV6_V6ONLY. Without it, a socket on {@code ::} takes the IPv4 port too. */
    private static final ChannelOption<Integer> IPV6_ONLY = new IntegerUnixChannelOption("IPV6_V6ONLY", 41, 26);

    private final Reactor reactor;
    private final Clients clients;
    private final Tls tls;
    private final UnixSocket unixSocket;
    private final List<Channel> opened = new ArrayList<>();
    private final Directive<List<String>> hosts;
    private final Directive<Integer> port;
    private final Directive<Integer> backlog;
    private final Directive<Integer> keepaliveSeconds;
    private BindAddresses addresses = new BindAddresses(List.of());

    public Listeners(
            Reactor reactor,
            Clients clients,
            Tls tls,
            DataFolder folder,
            Directives directives,
            Statistics statistics) {
        this.tls = tls;
        unixSocket = new UnixSocket(folder, directives);
        this.reactor = reactor;
        this.clients = clients;
        hosts = directives
                .declare(
                        "bind",
                        new ListSyntax<String>("addresses", 1, false, words -> words.get(0), List::of),
                        List.of("127.0.0.1", "-::1"),
                        "The addresses to listen on: `*` is every IPv4 one and `::*` every IPv6 one. One that starts with `-` is"
                                + " skipped if the machine doesn't have it.")
                .fixedAtStart();
        port = directives
                .integer("port", 6379, 0, MAX_PORT, "The TCP port. 0 is none.")
                .fixedAtStart();
        backlog = directives
                .integer(
                        "tcp-backlog",
                        511,
                        0,
                        Integer.MAX_VALUE,
                        "How many new connections the OS queues until the server accepts them.")
                .fixedAtStart();
        keepaliveSeconds = directives.integer(
                "tcp-keepalive",
                300,
                0,
                Short.MAX_VALUE,
                "Idle seconds after which the OS checks that a client is still there. 0 is never.");
        statistics.add(
                Section.SERVER,
                report -> report.field("tcp_port", port())
                        .field("multiplexing_api", reactor.usesEpoll() ? "epoll" : "nio"));
    }

    /** The port for plain TCP, or the one for TLS if there is no other. */
    public int port() {
        return port.get() == 0 ? tls.port() : port.get();
    }

    /** Binds the addresses. Clients wait in the OS's queue until {@link #accept}. */
    public void open() throws IOException {
        if (port() != 0) {
            addresses = BindAddresses.resolve(hosts.get());
        }
        listenOnPort(port.get(), false);
        listenOnPort(tls.port(), true);
        Optional<Path> socketFile = unixSocket.file();
        if (socketFile.isPresent()) {
            listenOnSocket(socketFile.get());
        }
        if (opened.isEmpty()) {
            throw new IOException("There is nowhere to listen: check `bind` and `port`");
        }
    }

    /** In place of {@link #open} and {@link #accept}, takes clients at a port that the OS chooses, until its channel is closed. */
    public ChannelFuture openLoopbackPort() {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        addresses = new BindAddresses(List.of(loopback));
        return forClients(tcpBootstrap(loopback), false).bind(loopback, 0);
    }

    /** Whether a client that dials this address reaches this server. */
    public boolean listensOn(InetSocketAddress dialed) throws IOException {
        if (dialed.isUnresolved()
                || !(dialed.getAddress().isLoopbackAddress() || BindAddresses.isOnThisMachine(dialed.getAddress()))) {
            return false;
        }
        return (dialed.getPort() == port.get() || dialed.getPort() == tls.port())
                && addresses.covers(dialed.getAddress());
    }

    /** Comes last in a start, so that the descriptors which the server has opened by then are counted. */
    public void accept() throws IOException {
        AcceptThrottle.start(
                opened, new SocketBudget(Descriptors.SYSTEM, clients.settings().maxClients()));
    }

    private void listenOnSocket(Path file) throws IOException {
        try {
            ServerBootstrap bootstrap = reactor.newUnixListener();
            UnixSocket.makeWayFor(file);
            bind(bootstrap, new DomainSocketAddress(file.toString()), false);
            unixSocket.applyMode(file);
        } catch (IOException e) {
            throw FileErrors.explain("Cannot listen on " + file, e);
        }
        LOG.info("Listening on {}", file);
    }

    private void listenOnPort(int number, boolean isTls) throws IOException {
        for (InetAddress address : number == 0 ? List.<InetAddress>of() : addresses.sockets(reactor.usesEpoll())) {
            listen(new InetSocketAddress(address, number), isTls);
        }
    }

    private void listen(InetSocketAddress address, boolean isTls) throws IOException {
        String name = NetUtil.toSocketAddressString(address) + (isTls ? " for TLS" : "");
        try {
            bind(tcpBootstrap(address.getAddress()), address, isTls);
        } catch (IOException e) {
            throw FileErrors.explain("Cannot listen on " + name, e);
        }
        LOG.info("Listening on {}", name);
    }

    private ServerBootstrap tcpBootstrap(InetAddress address) {
        ServerBootstrap bootstrap = reactor.newListener(
                        address instanceof Inet4Address ? SocketProtocolFamily.INET : SocketProtocolFamily.INET6)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.TCP_NODELAY, true);
        return reactor.usesEpoll() && BindAddresses.isIpv6Wildcard(address)
                ? bootstrap.option(IPV6_ONLY, 1)
                : bootstrap;
    }

    private boolean cameToUnboundAddress(Channel client) {
        return !reactor.usesEpoll()
                && client.localAddress() instanceof InetSocketAddress dialed
                && !addresses.covers(dialed.getAddress());
    }

    private void bind(ServerBootstrap bootstrap, SocketAddress address, boolean isTls) throws IOException {
        ChannelFuture bound = forClients(bootstrap, isTls)
                .option(ChannelOption.AUTO_READ, false)
                .bind(address);
        reactor.await(bound);
        if (!bound.isSuccess()) {
            throw new IOException(bound.cause().getMessage(), bound.cause());
        }
        opened.add(bound.channel());
    }

    private ServerBootstrap forClients(ServerBootstrap bootstrap, boolean isTls) {
        return bootstrap
                .option(ChannelOption.SO_BACKLOG, backlog.get())
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for the close.
                    protected void initChannel(Channel channel) {
                        if (cameToUnboundAddress(channel)) {
                            channel.close();
                            return;
                        }
                        configure(channel.config(), isTls);
                        if (isTls) {
                            channel.pipeline().addLast(tls.newServerHandler());
                        }
                        ClientChannel client = new ClientChannel(reactor, channel, !isTls, clients);
                        channel.pipeline().addLast(client);
                        reactor.offerReadsTo(client);
                    }
                });
    }

    private void configure(ChannelConfig config, boolean isTls) {
        // TLS keeps the bytes of an unfinished record, so it needs buffers of its own.
        config.setRecvByteBufAllocator(
                (isTls ? new AdaptiveRecvByteBufAllocator() : reactor.directIo().reads())
                        .maxMessagesPerRead(READS_PER_TURN));
        int seconds = keepaliveSeconds.get();
        config.setOption(ChannelOption.SO_KEEPALIVE, seconds > 0);
        if (seconds > 0 && config instanceof EpollSocketChannelConfig tcp) {
            tcp.setTcpKeepIdle(seconds)
                    .setTcpKeepIntvl(Math.max(1, seconds / KEEPALIVE_PROBES))
                    .setTcpKeepCnt(KEEPALIVE_PROBES);
        }
    }
}
