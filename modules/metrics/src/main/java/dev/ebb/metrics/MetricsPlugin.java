package dev.ebb.metrics;

import com.sun.net.httpserver.HttpServer;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.replication.link.Address;
import dev.ebb.server.host.FileErrors;
import dev.ebb.server.plugin.Durability;
import dev.ebb.server.plugin.Plugin;
import dev.ebb.server.plugin.PluginContext;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens {@code metrics-port}. Requests run on threads of their own, and ask the server's only for its figures. */
public final class MetricsPlugin implements Plugin {
    private static final Logger LOG = LoggerFactory.getLogger(MetricsPlugin.class);
    private static final int THREADS = 4;

    private record Settings(Directive<Integer> port, Directive<String> host) {}

    private @Nullable Settings settings;
    private Runnable stop = () -> {};

    @Override
    public void declare(Directives directives) {
        settings = new Settings(
                directives
                        .integer(
                                "metrics-port",
                                0,
                                0,
                                Address.MAX_PORT,
                                "The HTTP port for `/metrics`, `/health` and `/ready`. 0 is none.")
                        .fixedAtStart(),
                directives
                        .text(
                                "metrics-bind",
                                "127.0.0.1",
                                "The address of `metrics-port`, which asks for no password. `0.0.0.0` is every one.")
                        .fixedAtStart());
    }

    @Override
    public @Nullable Durability start(PluginContext context) throws IOException {
        if (settings != null && settings.port.get() != 0) {
            listen(new InetSocketAddress(settings.host.get(), settings.port.get()), new Routes(context));
        }
        return null;
    }

    @Override
    public void close() {
        stop.run();
    }

    private void listen(InetSocketAddress address, Routes routes) throws IOException {
        String name = NetUtil.toSocketAddressString(address) + " for metrics";
        HttpServer http;
        try {
            http = HttpServer.create(address, 0);
        } catch (IOException e) {
            throw FileErrors.explain("Cannot listen on " + name, e);
        }
        ExecutorService threads = Executors.newFixedThreadPool(THREADS, new DefaultThreadFactory("ebb-metrics", true));
        http.setExecutor(threads);
        http.createContext("/", routes);
        http.start();
        stop = () -> {
            http.stop(0);
            threads.shutdownNow();
        };
        LOG.info("Listening on {}", name);
    }
}
