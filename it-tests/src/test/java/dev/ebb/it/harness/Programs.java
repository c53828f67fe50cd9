package dev.ebb.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Where the programs under test are. */
public final class Programs {
    private static boolean isLauncherPrepared;

    private Programs() {}

    /** The blocks of code in a language on a page of the manual. */
    public static List<String> examples(String page, String language) {
        try {
            return Pattern.compile("(?ms)^```" + language + "\n(.*?)^```")
                    .matcher(Files.readString(checkout().resolve("docs/" + page)))
                    .results()
                    .map(block -> block.group(1))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Path checkout() {
        return Path.of(Objects.requireNonNull(System.getProperty("ebb.checkout"), "ebb.checkout is not set"));
    }

    public static Path launcher() {
        return checkout().resolve("deploy/ebb");
    }

    /** {@code ebb} with these arguments: the launcher, or the program that EBB_COMMAND names in its place. */
    public static List<String> ebb(String... arguments) {
        return command(environment("EBB_COMMAND").orElse(launcher()), arguments);
    }

    /** {@code ebb} of the last release, which EBB_RELEASE names. Without that the test is skipped, and says so. */
    public static List<String> release(String... arguments) {
        return command(
                environment("EBB_RELEASE")
                        .orElseGet(() -> skip("EBB_RELEASE is not set. Run the tests with .ci/run -Psoak.")),
                arguments);
    }

    /** Real Redis: the program that REDIS_SERVER names, or else the one on PATH. */
    public static List<String> redisServer(String... arguments) {
        return command(environment("REDIS_SERVER").orElseGet(() -> onPath("redis-server")), arguments);
    }

    /** Real Valkey: the program that VALKEY_SERVER names, or else the one on PATH. */
    public static List<String> valkeyServer() {
        return command(environment("VALKEY_SERVER").orElseGet(() -> onPath("valkey-server")));
    }

    /** A tool that comes with Redis, such as {@code redis-cli}. */
    public static List<String> redisTool(String name, String... arguments) {
        return command(Path.of(redisServer().get(0)).resolveSibling(name), arguments);
    }

    public static List<String> command(Path program, String... arguments) {
        return Stream.concat(Stream.of(program.toString()), Stream.of(arguments))
                .toList();
    }

    /** A test that needs a program which is not installed is skipped, and says so. */
    public static Path onPath(String name) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(
                        () -> skip(name + " is not on PATH. Install it, or run the tests with .ci/run, which does."));
    }

    /**
     * The launcher's first run after a build archives classes, and other runs meanwhile say on standard error that they
     * wait for it. So that run is made once, before any test's.
     */
    static synchronized void prepareLauncher() {
        if (!isLauncherPrepared) {
            var version = new ProcessBuilder(command(launcher(), "--version"))
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.DISCARD);
            int status = Child.start(version).onExit().join().exitValue();
            assertThat(status).as("exit status of deploy/ebb --version").isZero();
            isLauncherPrepared = true;
        }
    }

    private static Path skip(String reason) {
        System.err.println("Skipped: " + reason);
        return Assumptions.abort("Skipped: " + reason);
    }

    private static Optional<Path> environment(String name) {
        return Optional.ofNullable(System.getenv(name)).map(Path::of);
    }
}
