package dev.ebb.lab.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The program that a drill starts as its servers.
 *
 * @param command takes redis-server's arguments
 */
public record ServerProgram(List<String> command, boolean isEbb) {
    /** Runs the program with {@code --version} to learn whether it is Ebb. */
    public static ServerProgram identify(List<String> command) throws IOException {
        List<String> query = new ArrayList<>(command);
        query.add("--version");
        Process process = new ProcessBuilder(query).redirectErrorStream(true).start();
        process.getOutputStream().close();
        String answer = new String(process.getInputStream().readAllBytes(), UTF_8).toLowerCase(Locale.ROOT);
        if (Stream.of("ebb ", "redis server", "valkey server").noneMatch(answer::contains)) {
            throw new IOException(command.get(0) + " does not say, given --version, that it is Ebb, Redis or Valkey");
        }
        return new ServerProgram(command, answer.startsWith("ebb "));
    }
}
