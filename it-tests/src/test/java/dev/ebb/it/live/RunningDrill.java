package dev.ebb.it.live;

import static dev.ebb.it.harness.Patience.await;

import dev.ebb.client.Info;
import dev.ebb.client.Remote;
import dev.ebb.client.ServerUrl;
import dev.ebb.client.SocketSource;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.drills.LiveDrills;
import dev.ebb.lab.live.LiveDrill;
import dev.ebb.lab.live.LiveResult;
import dev.ebb.lab.live.LiveRun;
import dev.ebb.lab.live.LiveSettings;
import dev.ebb.lab.live.LiveVariant;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** A drill on another thread, which has told the operator to act. It runs until the test finishes it. */
final class RunningDrill implements AutoCloseable {
    static final String PREFIX = "drill:";

    private final List<String> messages = new CopyOnWriteArrayList<>();
    private final FutureTask<LiveResult> result;
    private volatile boolean isStopped;

    /** @param variants separated by commas */
    RunningDrill(String name, String variants, Duration readBackTimeout, String... urls) {
        LiveDrill drill = LiveDrills.all().stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow();
        List<LiveVariant> chosen = drill.variants().stream()
                .filter(variant -> List.of(variants.split(",")).contains(variant.name()))
                .toList();
        LiveSettings settings = new LiveSettings(
                remotes(urls),
                null,
                PREFIX,
                Patience.LIMIT.multipliedBy(2),
                200,
                2,
                1,
                Optional.empty(),
                1,
                readBackTimeout);
        result = new FutureTask<>(() -> LiveRun.run(drill, chosen, settings, messages::add, () -> isStopped));
        new Thread(result).start();
        awaitMessage("Cause the failover now");
    }

    RunningDrill(String name, String variants, String... urls) {
        this(name, variants, Patience.LIMIT, urls);
    }

    static List<Remote> remotes(String... urls) {
        return Stream.of(urls)
                .map(url -> Remote.of(ServerUrl.parse(url), SocketSource.PLAIN))
                .toList();
    }

    static String[] urlsOf(Server... servers) {
        return Stream.of(servers).map(server -> "redis://" + server.address()).toArray(String[]::new);
    }

    /** The name of the drill's key that ends so, once the server has it. */
    static String keyEnding(Server server, String end) {
        return await("a key that ends in " + end)
                .until(() -> server.client().keys(PREFIX + "*" + end), keys -> !keys.isEmpty())
                .iterator()
                .next();
    }

    /** Waits until so many more writes of write-loss have arrived that some of them must have been acknowledged. */
    static void awaitWrites(Server server) {
        String key = keyEnding(server, ":plain:written");
        long before = server.client().scard(key);
        await("more writes").until(() -> server.client().scard(key) > before + 10);
    }

    /** Waits until a server has run a command so many more times. */
    static void awaitCalls(Server server, String command, int more) {
        long before = callsOf(server, command);
        await(more + " calls of " + command).until(() -> callsOf(server, command) >= before + more);
    }

    void awaitMessage(String part) {
        await("the drill to say: " + part)
                .until(() -> result.isDone() || String.join("\n", messages).contains(part));
        if (result.isDone()) {
            throw new AssertionError("the drill has ended: " + finish().verdict());
        }
    }

    LiveResult finish() {
        isStopped = true;
        try {
            return result.get();
        } catch (InterruptedException | ExecutionException e) {
            throw new AssertionError("the drill failed after " + messages, e);
        }
    }

    @Override
    public void close() {
        isStopped = true;
    }

    private static long callsOf(Server server, String command) {
        Info calls = Info.parse(server.client().info("commandstats"));
        return calls.has("cmdstat_" + command)
                ? calls.parts("cmdstat_" + command).number("calls")
                : 0;
    }
}
