package dev.ebb.server.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.server.host.DataFolder;
import dev.ebb.server.host.OptionalPath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/** The file through which clients on this machine can connect. Netty deletes it when it closes. */
final class UnixSocket {
    private static final int MAX_PATH_BYTES = 107;
    private static final int OWNER_READ_BIT = 1 << 8;

    private final DataFolder folder;
    private final Directive<Optional<Path>> path;
    private final Directive<Integer> mode;

    UnixSocket(DataFolder folder, Directives directives) {
        this.folder = folder;
        path = directives
                .declare(
                        "unixsocket",
                        OptionalPath.SYNTAX,
                        Optional.empty(),
                        "A Unix socket to listen on. It needs Linux.")
                .fixedAtStart();
        mode = directives
                .declare(
                        "unixsocketperm",
                        Syntaxes.word("octal, 0 to 777", UnixSocket::parseMode, Integer::toOctalString),
                        0,
                        "The mode of `unixsocket`. 0 leaves it to the umask.")
                .fixedAtStart();
    }

    Optional<Path> file() {
        return path.get().map(folder::locate);
    }

    /** Removes the socket that a crash has left, and nothing else. */
    static void makeWayFor(Path file) throws IOException {
        if (file.toString().getBytes(UTF_8).length > MAX_PATH_BYTES) {
            throw new IOException("the path is longer than " + MAX_PATH_BYTES + " bytes");
        }
        if (!Files.isDirectory(requireNonNullElse(file.getParent(), file))) {
            throw new IOException("its folder does not exist");
        }
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
            if (!Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                    .isOther()) {
                throw new IOException("something other than a socket is there");
            }
            Files.delete(file);
        }
    }

    void applyMode(Path file) throws IOException {
        if (mode.get() == 0) {
            return;
        }
        Set<PosixFilePermission> permissions = EnumSet.noneOf(PosixFilePermission.class);
        int bit = OWNER_READ_BIT;
        for (PosixFilePermission permission : PosixFilePermission.values()) {
            if ((mode.get() & bit) != 0) {
                permissions.add(permission);
            }
            bit >>= 1;
        }
        Files.setPosixFilePermissions(file, permissions);
    }

    private static int parseMode(String text) {
        if (!text.matches("0?[0-7]{1,3}")) {
            throw new IllegalArgumentException("argument must be an octal mode, such as 770");
        }
        return Integer.parseInt(text, 8);
    }
}
