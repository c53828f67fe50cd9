package dev.ebb.lab.links;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/**
 * The proxy that carries the traffic between nodes, and applies {@link LinkFaults} to it. It listens on loopback only,
 * and has one thread. Any thread may call it.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing can be done about a close that fails.
public final class LinkProxy implements AutoCloseable {
    /** The party that stands for all Sentinels. */
    public static final String SENTINELS = "sentinels";

    static final String HOST = "127.0.0.1";
    private static final long CLOSE_SECONDS = 10;

    private final EventLoop loop =
            new SingleThreadIoEventLoop(null, new DefaultThreadFactory("ebb-links", true), NioIoHandler.newFactory());
    private final ByteBufAllocator heap = new UnpooledByteBufAllocator(false);
    private final Set<Relay> relays = new HashSet<>();
    private final List<Route> routes = new CopyOnWriteArrayList<>();
    private final Map<Integer, Integer> rewrittenPorts = new ConcurrentHashMap<>();
    private LinkFaults faults;

    private LinkProxy(LinkFaults faults) {
        this.faults = faults;
    }

    public static LinkProxy open(List<Route> routes) throws IOException {
        return open(routes, LinkFaults.NONE);
    }

    /** The faults are in force from the first connection on. */
    public static LinkProxy open(List<Route> routes, LinkFaults faults) throws IOException {
        LinkProxy links = new LinkProxy(faults);
        try {
            links.extendTo(routes);
            return links;
        } catch (IOException e) {
            links.close();
            throw e;
        }
    }

    /** Opens those of these routes that it lacks. */
    public void extendTo(List<Route> wanted) throws IOException {
        List<Route> added =
                wanted.stream().filter(route -> !routes.contains(route)).toList();
        // A caller is known by its own route, so all are on record before the first takes a connection.
        routes.addAll(added);
        for (int i = 0; i < added.size(); i++) {
            Route route = added.get(i);
            ChannelFuture bound = listen(route).awaitUninterruptibly();
            if (!bound.isSuccess()) {
                routes.removeAll(added.subList(i, added.size()));
                throw new IOException(
                        "cannot listen on port " + route.port() + " for " + route.target() + "'s links", bound.cause());
            }
        }
    }

    /**
     * Where a reply names a server's port, the caller is told another. Call it before the first connection.
     *
     * @param ports from a server's port to one of this proxy with as many digits
     */
    public void rewriteAddresses(Map<Integer, Integer> ports) {
        rewrittenPorts.putAll(ports);
    }

    /** Replaces the faults. They are in force when it returns. */
    public void apply(LinkFaults newFaults) {
        loop.submit(() -> {
                    faults = newFaults;
                    List.copyOf(relays).forEach(Relay::forward);
                })
                .syncUninterruptibly();
    }

    @Override
    public void close() {
        loop.shutdownGracefully(0, CLOSE_SECONDS, TimeUnit.SECONDS).awaitUninterruptibly();
    }

    private ChannelFuture listen(Route route) {
        return new ServerBootstrap()
                .group(loop)
                .channel(NioServerSocketChannel.class)
                .option(ChannelOption.SO_REUSEADDR, true)
                .childOption(ChannelOption.AUTO_READ, false)
                .childOption(ChannelOption.ALLOCATOR, heap)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel caller) {
                        dial(route, caller);
                    }
                })
                .bind(HOST, route.port());
    }

    private void dial(Route route, Channel caller) {
        ChannelFuture dialed = new Bootstrap()
                .group(loop)
                .channel(NioSocketChannel.class)
                .option(ChannelOption.AUTO_READ, false)
                .option(ChannelOption.ALLOCATOR, heap)
                .handler(new ChannelInboundHandlerAdapter())
                .connect(HOST, route.targetPort());
        dialed.addListener(done -> {
            if (done.isSuccess() && caller.isOpen()) {
                join(route, caller, dialed.channel());
            } else {
                caller.close();
                dialed.channel().close();
            }
        });
    }

    private void join(Route route, Channel calling, Channel called) {
        CallerIdentity caller = new CallerIdentity(route, routes);
        Relay.Condition condition = new LinkCondition(caller, route.target());
        Relay up = new Relay(calling, called, condition, caller::hear);
        Relay down = new Relay(called, calling, condition, bytes -> {});
        calling.pipeline().addLast(up);
        if (!rewrittenPorts.isEmpty()) {
            called.pipeline().addLast(new AddressRewriter(rewrittenPorts));
        }
        called.pipeline().addLast(down);
        relays.addAll(List.of(up, down));
        called.closeFuture().addListener(closed -> relays.remove(up));
        calling.closeFuture().addListener(closed -> relays.remove(down));
        up.forward();
        down.forward();
    }

    private final class LinkCondition implements Relay.Condition {
        private final CallerIdentity caller;
        private final String target;

        LinkCondition(CallerIdentity caller, String target) {
            this.caller = caller;
            this.target = target;
        }

        @Override
        public boolean isCut() {
            String source = caller.name();
            return source != null && faults.cuts().contains(new LinkEnds(source, target));
        }

        @Override
        public long delayNanos() {
            String source = caller.name();
            return source == null
                    ? 0
                    : faults.delays()
                            .getOrDefault(new LinkEnds(source, target), Duration.ZERO)
                            .toNanos();
        }
    }
}
