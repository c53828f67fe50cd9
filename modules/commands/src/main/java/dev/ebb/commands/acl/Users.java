package dev.ebb.commands.acl;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The users of one server, and the directives that define them. There is always one named {@code default}. */
public final class Users {
    private static final List<String> ALL_POWERFUL = List.of("on", "~*", "&*", "+@all");

    private enum NewChannels {
        RESETCHANNELS,
        ALLCHANNELS
    }

    private final CommandTable table;
    private final Consumer<User> onChange;
    private final Map<String, User> byName = new TreeMap<>();
    private final Directive<String> password;
    private final Directive<NewChannels> newChannels;
    /** The {@code user} directive. It is updated at every change, so that CONFIG REWRITE writes the current users. */
    private final Directive<Map<String, List<String>>> lines;

    private User defaultUser;
    private boolean keptInFile;
    private Supplier<Collection<User>> fileReader = List::of;

    /** @param onChange runs after any change, with the default user as it was before */
    Users(CommandTable table, Directives directives, Consumer<User> onChange) {
        this.table = table;
        this.onChange = onChange;
        password = directives
                .text("requirepass", "", "The password of the default user. With none, clients need no `AUTH`.")
                .sensitive()
                .onChange(this::passwordChanged);
        newChannels = directives.choice(
                "acl-pubsub-default",
                NewChannels.RESETCHANNELS,
                "Which pub/sub channels a new user may use: none, or all.");
        lines = directives
                .declare(
                        "user",
                        new UserLines(words -> define(slices(words))),
                        Map.of(),
                        "Defines a user, with the rules of `ACL SETUSER`. Each user takes a line of its own. See [Security](security.md).")
                .fixedAtStart()
                .namingCommands()
                .sensitive()
                .unlisted();
        defaultUser = standardDefault();
        byName.put(User.DEFAULT, defaultUser);
    }

    /** Takes the users of the configuration. */
    public void start() {
        replaceAll(lines.get().values().stream()
                .map(words -> define(slices(words)))
                .toList());
    }

    /**
     * Keeps the users out of the configuration from now on. Returns false if the configuration already defines some.
     */
    public boolean keepInFile() {
        keptInFile = true;
        return lines.get().isEmpty();
    }

    /** @param reader gives the users of the ACL file, or throws the error for ACL LOAD */
    public void readFileWith(Supplier<Collection<User>> reader) {
        fileReader = reader;
    }

    /** The users that ACL LOAD would take. */
    public Collection<User> readFile() {
        return fileReader.get();
    }

    /** The rules that make {@code requirepass} have this value. */
    public static List<Slice> rulesFor(String password) {
        return slices(List.of("resetpass", password.isEmpty() ? "nopass" : ">" + password));
    }

    /** A rule that does the same, and holds no password. */
    public static Slice withPasswordHashed(Slice rule) {
        if (rule.isEmpty() || (rule.byteAt(0) != '>' && rule.byteAt(0) != '<')) {
            return rule;
        }
        return Slice.of((rule.byteAt(0) == '>' ? "#" : "!") + Passwords.hash(rule.part(1, rule.length() - 1)));
    }

    /** @throws CommandException if one of the names is that of the default user */
    public static void checkRemovable(List<String> names) {
        if (names.contains(User.DEFAULT)) {
            throw Errors.of("The 'default' user cannot be removed");
        }
    }

    /**
     * Makes a user from a name and rules, without adding it.
     *
     * @throws RuleException for a bad name or rule
     */
    public User define(List<Slice> words) {
        return draft(words.get(0)).apply(words.subList(1, words.size())).finish();
    }

    /** Replaces every user. If {@code default} is not among the new ones, it is made from {@code requirepass}. */
    public void replaceAll(Collection<User> users) {
        byName.clear();
        byName.put(User.DEFAULT, standardDefault());
        users.forEach(user -> byName.put(user.name(), user));
        changed();
    }

    /** Adds or replaces some users, and removes those that are not to stay, in one step. The default user must stay. */
    public void update(Collection<User> changed, Predicate<String> stays) {
        List<String> names =
                new ArrayList<>(byName.keySet().stream().filter(stays.negate()).toList());
        names.forEach(byName::remove);
        for (User user : changed) {
            byName.put(user.name(), user);
            // A line for the default user would override `requirepass`, so it gets one only if it needs one.
            if (!user.name().equals(User.DEFAULT)
                    || lines.get().containsKey(User.DEFAULT)
                    || !user.rules().equals(standardDefault().rules())) {
                names.add(user.name());
            }
        }
        record(names);
        changed();
    }

    /** In the order of their names. */
    public List<User> all() {
        return List.copyOf(byName.values());
    }

    User defaultUser() {
        return defaultUser;
    }

    public @Nullable User find(String name) {
        return byName.get(name);
    }

    /** Applies all the rules, or none, to a user that may be new. */
    void edit(Slice name, List<Slice> rules) {
        User user = edited(name, rules);
        byName.put(user.name(), user);
        record(List.of(user.name()));
        changed();
    }

    boolean remove(String name) {
        if (byName.remove(name) == null) {
            return false;
        }
        record(List.of(name));
        changed();
        return true;
    }

    /**
     * What the rules would make of a user that may be new.
     *
     * @throws RuleException for a bad name or rule
     */
    public User edited(Slice name, List<Slice> rules) {
        UserDraft draft = draft(name);
        User existing = find(name.toString());
        if (existing != null) {
            draft.apply(slices(existing.rules()));
        }
        return draft.apply(rules).finish();
    }

    private void passwordChanged() {
        byName.put(User.DEFAULT, edited(Slice.of(User.DEFAULT), rulesFor(password.get())));
        if (lines.get().containsKey(User.DEFAULT)) {
            record(List.of(User.DEFAULT));
        }
        changed();
    }

    private User standardDefault() {
        return draft(Slice.of(User.DEFAULT))
                .apply(slices(ALL_POWERFUL))
                .apply(rulesFor(password.get()))
                .finish();
    }

    private UserDraft draft(Slice name) {
        return new UserDraft(name, () -> new Selector(table, newChannels.get() == NewChannels.ALLCHANNELS));
    }

    private void record(List<String> names) {
        if (keptInFile) {
            return;
        }
        Map<String, List<String>> recorded = new HashMap<>(lines.get());
        for (String name : names) {
            User user = find(name);
            if (user == null) {
                recorded.remove(name);
            } else {
                recorded.put(
                        name,
                        Stream.concat(Stream.of(name), user.rules().stream()).toList());
            }
        }
        lines.set(recorded);
    }

    private void changed() {
        User before = defaultUser;
        defaultUser = requireNonNull(find(User.DEFAULT));
        onChange.accept(before);
    }

    private static List<Slice> slices(List<String> words) {
        return words.stream().map(Slice::of).toList();
    }
}
