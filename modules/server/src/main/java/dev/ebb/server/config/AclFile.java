package dev.ebb.server.config;

import static dev.ebb.commands.declaration.Flag.ADMIN;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.STALE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.acl.User;
import dev.ebb.commands.acl.Users;
import dev.ebb.server.host.DataFolder;
import dev.ebb.server.host.DurableFiles;
import dev.ebb.server.host.FileErrors;
import dev.ebb.server.host.OptionalPath;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The file that {@code aclfile} names, which holds the users in place of the configuration. As in Redis, quotes mean
 * nothing in it.
 */
public final class AclFile {
    private static final Logger LOG = LoggerFactory.getLogger(AclFile.class);

    private final Users users;
    private final DataFolder folder;
    private final Directive<Optional<Path>> path;

    public AclFile(Users users, DataFolder folder, Directives directives) {
        this.users = users;
        this.folder = folder;
        path = directives
                .declare(
                        "aclfile",
                        OptionalPath.SYNTAX,
                        Optional.empty(),
                        "The file of users, for `ACL LOAD` and `ACL SAVE`, in place of `user` lines.")
                .fixedAtStart();
        users.readFileWith(this::readForLoad);
    }

    public List<Command.Declaration> commands() {
        return List.of(
                Command.of("ACL|LOAD")
                        .summary("Replaces the users with those of the ACL file, unless it has a mistake.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                        .handler(this::load),
                Command.of("ACL|SAVE")
                        .summary("Writes the users to the ACL file.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE)
                        .handler(this::save));
    }

    /** Gives the server its first users: the file's if there is one, else the configuration's. */
    public void start() throws IOException {
        if (path.get().isEmpty()) {
            users.start();
        } else if (!users.keepInFile()) {
            throw new IOException("Users are defined by `user` lines and by `aclfile`: keep one of the two");
        } else {
            try {
                users.replaceAll(read(file()));
            } catch (ConfigException e) {
                throw new IOException("Cannot load the users: " + e.getMessage(), e);
            }
        }
    }

    private void load(Call call) {
        users.replaceAll(readForLoad());
        call.reply().ok();
    }

    private Collection<User> readForLoad() {
        try {
            return read(file());
        } catch (ConfigException e) {
            throw Errors.of(e.getMessage() + ". The users are unchanged.");
        }
    }

    private void save(Call call) {
        String text = users.all().stream().map(user -> user.line() + "\n").collect(Collectors.joining());
        try {
            DurableFiles.replace(file(), text.getBytes(UTF_8));
        } catch (IOException e) {
            LOG.warn("ACL SAVE could not write {}: {}", file(), FileErrors.reason(e));
            throw Errors.of("There was an error trying to save the ACLs: " + FileErrors.reason(e));
        }
        call.reply().ok();
    }

    private Path file() {
        return folder.locate(path.get()
                .orElseThrow(() -> Errors.of("This Redis instance is not configured to use an ACL file."
                        + " Set aclfile, or keep the users in the configuration file with CONFIG REWRITE.")));
    }

    private Collection<User> read(Path file) throws ConfigException {
        List<String> lines;
        try {
            lines = ConfigText.read(file).lines();
        } catch (IOException e) {
            throw new ConfigException(file.toString(), FileErrors.reason(e));
        }
        Map<String, User> found = new HashMap<>();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i).strip();
            try {
                User user = line.isEmpty() || line.startsWith("#") ? null : parse(line);
                if (user != null && found.put(user.name(), user) != null) {
                    throw new IllegalArgumentException("Duplicate user '" + user.name() + "' found");
                }
            } catch (IllegalArgumentException e) {
                throw new ConfigException(file + ", line " + (i + 1), String.valueOf(e.getMessage()));
            }
        }
        return found.values();
    }

    private User parse(String line) {
        List<Slice> words = Stream.of(line.split("\\s+"))
                .map(word -> Slice.of(word.getBytes(ISO_8859_1)))
                .toList();
        if (words.size() < 2 || !words.get(0).is("user")) {
            throw new IllegalArgumentException("it should start with the keyword 'user' and a name");
        }
        return users.define(words.subList(1, words.size()));
    }
}
