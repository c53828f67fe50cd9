package dev.ebb.lab.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * What starts a server.
 *
 * @param command takes redis-server's arguments
 */
public record Program(List<String> command, boolean isEbb) {
    /** Asks the program what it is. */
    public static Program identify(List<String> command) throws IOException {
        List<String> query = new ArrayList<>(command);
        query.add("--version");
        Process process = new ProcessBuilder(query).redirectErrorStream(true).start();
        process.getOutputStream().close();
        String answer = new String(process.getInputStream().readAllBytes(), UTF_8).toLowerCase(Locale.ROOT);
        if (Stream.of("ebb ", "redis server", "valkey server").noneMatch(answer::contains)) {
            throw new IOException(command.get(0) + " does not say, given --version, that it is Ebb, Redis or Valkey");
        }
        return new Program(command, answer.startsWith("ebb "));
    }
}
