package dev.ebb.cli.editor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jline.reader.impl.history.DefaultHistory;
import org.jspecify.annotations.Nullable;

/**
 * The lines typed at the prompt, but for those with a password.
 *
 * <p>Each is appended to a file at once, so that several prompts can share the file and a killed one loses nothing.
 * JLine's own file is not used, because it is made readable for everyone, and a failure to write it is logged on the
 * terminal. Here, a file that can't be used only means that the history ends with the process.
 */
public final class CommandHistory extends DefaultHistory {
    static final int KEPT_LINES = 500;

    private static final Set<PosixFilePermission> OWNER_ONLY = PosixFilePermissions.fromString("rw-------");

    private final @Nullable Path file;

    private CommandHistory(@Nullable Path file) {
        this.file = file;
    }

    /** The history in the file that these environment variables choose. */
    public static CommandHistory locatedBy(Map<String, String> environment) {
        String home = environment.getOrDefault("HOME", System.getProperty("user.home"));
        String name = environment.getOrDefault("EBB_CLI_HISTFILE", home + "/.ebb_cli_history");
        try {
            Path file = Path.of(name);
            // A device such as /dev/null must keep its permissions.
            boolean isUsable = !name.isEmpty() && (Files.isRegularFile(file) || Files.notExists(file));
            var history = new CommandHistory(isUsable ? file : null);
            if (isUsable) {
                history.loadFrom(file);
            }
            return history;
        } catch (IOException | IllegalArgumentException | UnsupportedOperationException e) {
            return new CommandHistory(null);
        }
    }

    /** @param text what was entered, which has several lines if it was pasted */
    @Override
    public void add(Instant time, String text) {
        for (String line : text.lines().map(String::strip).toList()) {
            boolean repeatsLast = !isEmpty() && get(last()).equals(line);
            if (!line.isEmpty() && !repeatsLast && !SecretLines.hasPassword(line)) {
                internalAdd(time, line);
                appendToFile(line);
            }
        }
        moveToEnd();
    }

    private void loadFrom(Path path) throws IOException {
        createIfMissing(path);
        Files.setPosixFilePermissions(path, OWNER_ONLY);
        List<String> lines = new String(Files.readAllBytes(path), UTF_8).lines().toList();
        List<String> newest = lines.subList(Math.max(0, lines.size() - KEPT_LINES), lines.size());
        newest.forEach(line -> internalAdd(Instant.EPOCH, line));
        // Cutting the file only now and then makes it unlikely that another prompt appends at that moment.
        if (lines.size() > 2 * KEPT_LINES) {
            Files.write(path, newest);
        }
    }

    private void appendToFile(String line) {
        try {
            if (file != null) {
                createIfMissing(file);
                Files.writeString(file, line + "\n", StandardOpenOption.APPEND);
            }
        } catch (IOException e) {
            // The line is still in memory, and a full disk is no reason to refuse a command.
        }
    }

    private static void createIfMissing(Path path) throws IOException {
        if (Files.notExists(path)) {
            Files.createFile(path, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
        }
    }
}
