package dev.ebb.cli;

import dev.ebb.client.Client;
import dev.ebb.client.Polling;
import dev.ebb.lab.cluster.Folders;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.server.ServerMain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Runs a server and the client for a moment, so that the JVM can archive the classes that they load and start faster
 * from then on. The launcher runs it after a build, with a folder that it may write in as its argument. With
 * {@code --group} after that, it also runs a consensus group.
 */
public final class TrainingRun {
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    /** A class that is loaded from the jar at its first use stalls every client meanwhile. */
    private static final List<String> COMMANDS = List.of(
            "SET key value EX 60",
            "GET key",
            "HSET hash field value",
            "LPUSH list value",
            "SADD set value",
            "ZADD zset 1 value",
            "EVAL return(redis.call('GET','key')) 0",
            "DEBUG RELOAD",
            "DEBUG LOADAOF",
            "INFO",
            "SHUTDOWN NOSAVE");

    private TrainingRun() {}

    public static void main(String[] arguments) {
        try {
            Path folder = Files.createTempDirectory(Path.of(arguments[0]), "training");
            train(folder.toString());
            if (List.of(arguments).contains("--group")) {
                new GroupTraining().run(folder);
            }
            Folders.delete(folder);
        } catch (IOException | InterruptedException | ExecutionException | TimeoutException e) {
            System.err.println("The training run failed: " + e);
            System.exit(1);
        }
        System.exit(0);
    }

    private static void train(String folder) throws InterruptedException, ExecutionException, TimeoutException {
        int port = Loopback.freePort();
        String portText = Integer.toString(port);
        var server = CompletableFuture.supplyAsync(() -> ServerMain.run(List.of(
                "--bind",
                Loopback.HOST,
                "--port",
                portText,
                "--dir",
                folder,
                "--warm-up",
                "no",
                "--appendonly",
                "yes",
                "--enable-debug-command",
                "local")));
        var client = CompletableFuture.runAsync(() -> {
            Polling.until(() -> server.isDone() || answers(port), PATIENCE);
            if (!server.isDone()) {
                for (String command : COMMANDS) {
                    EbbCommand.run(("cli -p " + portText + " " + command).split(" "));
                }
            }
        });
        CompletableFuture.allOf(server, client).get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    private static boolean answers(int port) {
        try (var client = Client.connect(Loopback.HOST, port, PATIENCE)) {
            client.call("DBSIZE");
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
