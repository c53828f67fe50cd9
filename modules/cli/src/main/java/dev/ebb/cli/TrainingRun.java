package dev.ebb.cli;

import dev.ebb.lab.client.Client;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.cluster.Polling;
import dev.ebb.server.ServerMain;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Runs a server and the client for a moment, so that the JVM can archive the classes that they load and start faster
 * from then on. The launcher runs it after a build, with a folder that holds no data as its argument.
 */
public final class TrainingRun {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private TrainingRun() {}

    public static void main(String[] arguments) {
        try {
            train(arguments[0]);
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            System.err.println("The training run failed: " + e);
            System.exit(1);
        }
        System.exit(0);
    }

    private static void train(String folder) throws InterruptedException, ExecutionException, TimeoutException {
        int port = Loopback.freePort();
        String portText = Integer.toString(port);
        var server = CompletableFuture.supplyAsync(
                () -> ServerMain.run(List.of("--bind", Loopback.HOST, "--port", portText, "--dir", folder)));
        var client = CompletableFuture.runAsync(() -> {
            Polling.until(() -> server.isDone() || answers(port), PATIENCE);
            if (!server.isDone()) {
                for (String command : List.of("SET key value EX 60", "GET key", "INFO", "SHUTDOWN NOSAVE")) {
                    EbbCommand.run(("cli -p " + portText + " " + command).split(" "));
                }
            }
        });
        CompletableFuture.allOf(server, client).get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    private static boolean answers(int port) {
        try (var client = Client.connect(Loopback.HOST, port, PATIENCE)) {
            client.call("PING");
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
