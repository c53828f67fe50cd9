package dev.ebb.cli.cluster;

import dev.ebb.base.bytes.ShellWords;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The launcher script that started this JVM. It passes its own path and the data folder as system properties. */
public final class Launcher {
    private Launcher() {}

    static Path dataFolder() {
        return Path.of(System.getProperty("ebb.data", "data"));
    }

    /**
     * Nodes start through the launcher too, which gives them the server's JVM flags. They do not warm up: they share their
     * cores and would all rehearse at once, and a drill would count that as its own use of the CPU.
     */
    public static List<String> serverCommand() {
        return List.of(script().toString(), "server", "--warm-up", "no");
    }

    static List<String> proxyCommand() {
        return List.of(script().toString(), "cluster", "proxy");
    }

    /** What a user would type, in the current folder, to run {@code ebb} with these arguments. */
    public static String commandLine(List<String> arguments) {
        Path here = Path.of("").toAbsolutePath();
        Path script = script().startsWith(here) ? here.relativize(script()) : script();
        String program = script.getParent() == null ? "./" + script : script.toString();
        return ShellWords.join(
                Stream.concat(Stream.of(program), arguments.stream()).toList());
    }

    private static Path script() {
        return Path.of(System.getProperty("ebb.launcher", "deploy/ebb"));
    }
}
