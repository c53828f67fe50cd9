package dev.ebb.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.ebb.base.stats.Section;
import dev.ebb.commands.Restrictions;
import dev.ebb.server.plugin.PluginContext;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** What each path answers. */
final class Routes implements HttpHandler {
    private static final int PATIENCE_SECONDS = 5;
    private static final List<Restrictions.Kind> NOT_READY =
            List.of(Restrictions.Kind.LOADING, Restrictions.Kind.DISK_FAILURE, Restrictions.Kind.FEW_REPLICAS);

    private record Response(int status, String type, byte[] body) {
        static Response text(int status, String line) {
            return new Response(status, "text/plain; charset=utf-8", (line + "\n").getBytes(UTF_8));
        }
    }

    private final PluginContext context;

    Routes(PluginContext context) {
        this.context = context;
    }

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Response response = respond(exchange.getRequestURI().getPath());
            boolean wantsBody = !exchange.getRequestMethod().equals("HEAD");
            exchange.getResponseHeaders().set("Content-Type", response.type);
            exchange.sendResponseHeaders(response.status, wantsBody ? response.body.length : -1);
            if (wantsBody) {
                exchange.getResponseBody().write(response.body);
            }
        }
    }

    private Response respond(String path) throws IOException {
        try {
            return switch (path) {
                case "/metrics" -> metrics(ask(this::figures));
                case "/health" -> ask(() -> Response.text(HttpURLConnection.HTTP_OK, "ok"));
                case "/ready" ->
                    ask(this::obstacle)
                            .map(reason -> Response.text(HttpURLConnection.HTTP_UNAVAILABLE, reason))
                            .orElse(Response.text(HttpURLConnection.HTTP_OK, "ready"));
                default -> Response.text(HttpURLConnection.HTTP_NOT_FOUND, "There is /metrics, /health and /ready.");
            };
        } catch (CompletionException | RejectedExecutionException e) {
            return Response.text(
                    HttpURLConnection.HTTP_UNAVAILABLE,
                    "The server's thread has not answered within " + PATIENCE_SECONDS + " seconds.");
        }
    }

    private <T> T ask(Supplier<T> question) {
        return CompletableFuture.supplyAsync(question, context.loop())
                .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
                .join();
    }

    private Map<String, String> figures() {
        Map<String, String> fields = new LinkedHashMap<>();
        for (Section section : Section.values()) {
            fields.putAll(context.statistics().report(section).fields());
        }
        return fields;
    }

    private Optional<String> obstacle() {
        Restrictions restrictions = context.engine().restrictions();
        restrictions.refresh();
        return NOT_READY.stream()
                .map(restrictions::error)
                .filter(Objects::nonNull)
                .findFirst()
                .or(this::replicationObstacle);
    }

    private Optional<String> replicationObstacle() {
        Map<String, String> fields =
                context.statistics().report(Section.REPLICATION).fields();
        String skipped = fields.get("replica_skipped_commands");
        if (skipped != null) {
            return Optional.of("This replica's data is incomplete, since it has skipped commands: " + skipped);
        }
        String state = fields.getOrDefault("consensus_state", "fit");
        if (!state.equals("fit")) {
            return Optional.of("This member of a consensus group is not fit: " + state);
        }
        return "down".equals(fields.get("master_link_status"))
                ? Optional.of("This replica is not in step with a primary.")
                : Optional.empty();
    }

    private static Response metrics(Map<String, String> figures) throws IOException {
        ByteArrayOutputStream page = new ByteArrayOutputStream();
        PrometheusTextFormatWriter.create().write(page, new Translation(figures).metrics());
        return new Response(HttpURLConnection.HTTP_OK, PrometheusTextFormatWriter.CONTENT_TYPE, page.toByteArray());
    }
}
