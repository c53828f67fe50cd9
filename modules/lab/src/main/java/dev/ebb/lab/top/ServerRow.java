package dev.ebb.lab.top;

import static java.util.Objects.requireNonNullElse;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.client.Client;
import dev.ebb.client.Connector;
import dev.ebb.client.Info;
import dev.ebb.lab.shards.ShardsStatus;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One server's row in {@link Top}. It keeps its connection, and dials again after a failure. */
final class ServerRow {
    static final List<String> HEADINGS = List.of(
            "SERVER",
            "ROLE",
            "OPS/S",
            "US/OP",
            "PING MS",
            "CLIENTS",
            "KEYS",
            "MEMORY",
            "EXPIRED/S",
            "OVERDUE",
            "EVICTED/S",
            "LAG");

    private final Connector server;
    private @Nullable Client client;
    private @Nullable InfoSample last;

    ServerRow(Connector server) {
        this.server = server;
    }

    boolean isAnswering() {
        return last != null;
    }

    /** What the server said for the last row, unless it was down. */
    Optional<Info> lastInfo() {
        return Optional.ofNullable(last).map(InfoSample::info);
    }

    /** Whether it leads shard 0, and so knows best how the moves stand. */
    boolean keepsMap() {
        return lastInfo()
                .filter(info -> info.says("shard_number", "0") && info.says("role", "master"))
                .isPresent();
    }

    /** Empty unless the server is a member of a shard, and lets this user ask. */
    Optional<ShardsStatus> askForShards() {
        if (client == null
                || lastInfo().filter(info -> info.has("shard_number")).isEmpty()) {
            return Optional.empty();
        }
        try {
            Reply reply = client.ask("SHARDS", "STATUS");
            return reply instanceof Reply.Failure ? Optional.empty() : ShardsStatus.of(reply);
        } catch (IOException e) {
            hangUp();
            return Optional.empty();
        }
    }

    String[] nextRow() {
        try {
            InfoSample now = read();
            InfoSample earlier = requireNonNullElse(last, now);
            last = now;
            return row(now, earlier);
        } catch (IOException e) {
            hangUp();
            return new String[] {server.address(), "down: " + Words.quote(Slice.of(String.valueOf(e.getMessage())))};
        }
    }

    private InfoSample read() throws IOException {
        if (client == null) {
            client = server.connect();
        }
        long startNanos = System.nanoTime();
        client.ask("PING");
        long roundTripNanos = System.nanoTime() - startNanos;
        return new InfoSample(client.info("all"), System.nanoTime(), roundTripNanos);
    }

    private String[] row(InfoSample now, InfoSample earlier) {
        Info info = now.info();
        return new String[] {
            server.address(),
            role(info),
            format("%,.0f", now.perSecond("total_commands_processed", earlier)),
            format("%.1f", now.microsPerCommand(earlier)),
            format("%.2f", now.roundTripNanos() / 1e6),
            format("%,d", now.number("connected_clients")),
            format("%,d", info.keys()),
            format("%,.1f MiB", now.number("used_memory") / (double) (1 << 20))
                    + (now.number("maxmemory") == 0
                            ? ""
                            : format(" (%d%%)", 100 * now.number("used_memory") / now.number("maxmemory"))),
            format("%,.0f", now.perSecond("expired_keys", earlier)),
            info.has("overdue_keys") ? format("%,d", info.number("overdue_keys")) : "-",
            format("%,.0f", now.perSecond("evicted_keys", earlier)),
            now.lag()
        };
    }

    private static String role(Info info) {
        if (info.says("loading", "1") || info.says("consensus_state", "loading")) {
            return "loading";
        }
        return (info.says("role", "master") ? "primary" : "replica")
                + (info.has("shard_number") && info.number("shard_number") >= 0
                        ? " of shard " + info.text("shard_number")
                        : "");
    }

    private void hangUp() {
        if (client != null) {
            client.close();
            client = null;
        }
        last = null;
    }

    private static String format(String pattern, Number value) {
        return String.format(Locale.ROOT, pattern, value);
    }
}
