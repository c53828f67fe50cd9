package dev.ebb.junit;

import dev.ebb.base.bytes.Words;
import dev.ebb.client.ClientLogin;
import dev.ebb.client.SocketSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** The lines of configuration that the user has given for every node of an {@link EmbeddedEbb}. */
final class NodeSettings {
    private static final Set<String> RESERVED =
            Set.of("bind", "port", "dir", "replicaof", "slaveof", "replica-announce-port", "slave-announce-port");

    /**
     * Without timed saves, what a crash loses does not depend on the clock. Without the delay, a sync starts at once.
     */
    private static final List<String> DEFAULTS = List.of("--save", "", "--repl-diskless-sync-delay", "0");

    private final List<String> lines;

    NodeSettings(String... directives) {
        lines = List.of(directives).stream().map(String::strip).toList();
        for (String line : lines) {
            if (line.isEmpty() || line.startsWith("-") || line.lines().count() > 1) {
                throw new IllegalArgumentException(
                        "each directive is one line of a configuration file, such as \"appendonly yes\"");
            }
        }
        refuse(RESERVED);
    }

    /** Throws if the user has given one of these directives. */
    void refuse(Set<String> reserved) {
        for (String line : lines) {
            if (reserved.contains(nameOf(line))) {
                throw new IllegalArgumentException("EmbeddedEbb sets the directive '" + nameOf(line) + "' itself");
            }
        }
    }

    /** The lines as a server's arguments. */
    List<String> arguments() {
        List<String> arguments = new ArrayList<>(DEFAULTS);
        lines.forEach(line -> arguments.add("--" + line));
        return arguments;
    }

    /** The value of the last {@code requirepass}. Call this only once a server has accepted the lines. */
    Optional<String> password() {
        return lines.stream()
                .filter(line -> nameOf(line).equals("requirepass"))
                .reduce((earlier, later) -> later)
                .map(line -> Words.split(line).get(1))
                .filter(password -> !password.isEmpty());
    }

    boolean definesUsers() {
        return lines.stream().map(NodeSettings::nameOf).anyMatch(Set.of("user", "aclfile")::contains);
    }

    /** The login of the default user, with which {@link EmbeddedEbb} sends its own commands. */
    ClientLogin login() {
        return new ClientLogin(null, password().orElse(null), SocketSource.PLAIN);
    }

    private static String nameOf(String line) {
        return line.split("\\s", 2)[0].toLowerCase(Locale.ROOT);
    }
}
