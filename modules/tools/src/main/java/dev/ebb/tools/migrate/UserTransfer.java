package dev.ebb.tools.migrate;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Polling;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Gives TO the users of FROM, by the lines of ACL LIST, in which passwords are hashes. Users that only TO has stay.
 *
 * <p>The user with which this tool signs in to TO may be among those that are replaced. It then goes on with FROM's user
 * and password, which TO has been given first.
 */
final class UserTransfer {
    private static final String DEFAULT = "default";

    /** A rule on commands or databases, perhaps with the bracket of a selector on either side. */
    private static final Pattern RULE = Pattern.compile("(\\(?)([+-][^)]+|resetdbs|db=[^)]*)(\\)?)");

    private final SortedMap<String, List<String>> rulesByUser = new TreeMap<>();
    private final MigrationServer from;
    private final MigrationServer to;

    UserTransfer(MigrationServer from, MigrationServer to) {
        this.from = from;
        this.to = to;
    }

    /** Reads FROM's users, and changes nothing. */
    void prepare(CheckResults results) throws IOException {
        if (!(from.ask("ACL", "LIST") instanceof Reply.Aggregate lines)) {
            results.problem("FROM does not answer ACL LIST. Define the users on TO yourself, and add --no-users.");
            return;
        }
        Set<String> categories = new HashSet<>(to.askForList("ACL", "CAT"));
        categories.addAll(List.of("all", "array"));
        for (Reply line : lines.items()) {
            List<String> words = List.of(line.text().split(" "));
            String user = words.get(1);
            if (!Slice.of(line.text()).equals(line.bytes())) {
                results.problem("The name or a pattern of the user " + user + " is not UTF-8, which Ebb requires.");
            }
            List<String> rules = new ArrayList<>();
            for (String word : words.subList(2, words.size())) {
                rules.add(translate(user, word, categories, results));
            }
            rulesByUser.put(user, rules);
        }
        if (isOpen(rulesByUser.getOrDefault(DEFAULT, List.of())) && !isOpen(defaultRulesOfTo())) {
            rulesByUser.remove(DEFAULT);
            results.warn("FROM lets clients in without a password, and TO does not. TO keeps its own default user,"
                    + " so give the clients its password.");
        }
        if (rulesByUser.containsKey(to.user()) && !rulesByUser.containsKey(from.user())) {
            results.problem(
                    "FROM's user " + to.user() + " would replace the one in TO's URL. Name another user there.");
        }
    }

    /** Returns how many users it has copied. */
    int copy(Duration timeout) throws IOException {
        if (rulesByUser.containsKey(to.user())) {
            define(from.user());
            to.signInLike(from);
            // The shards of a cluster learn of a user shortly after the first one.
            Polling.until(this::isAdmittedEverywhere, timeout);
        }
        for (String user : rulesByUser.keySet()) {
            define(user);
        }
        return rulesByUser.size();
    }

    private void define(String user) throws IOException {
        String[] command = Stream.concat(
                        Stream.of("ACL", "SETUSER", user, "reset"), rulesByUser.getOrDefault(user, List.of()).stream())
                .toArray(String[]::new);
        to.require("the user " + user, to.ask(command));
    }

    private boolean isAdmittedEverywhere() {
        try {
            for (MigrationServer shard : to.primaries()) {
                try (shard) {
                    shard.info("server");
                }
            }
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private List<String> defaultRulesOfTo() throws IOException {
        return to.call("ACL", "LIST").items().stream()
                .map(line -> List.of(line.text().split(" ")))
                .filter(words -> words.get(1).equals(DEFAULT))
                .findFirst()
                .orElse(List.of());
    }

    private static boolean isOpen(List<String> rules) {
        return rules.contains("on") && rules.contains("nopass");
    }

    /** Ebb would refuse a rule that names a module's command or category. Leaving it out changes nobody's rights. */
    private String translate(String user, String word, Set<String> categories, CheckResults results)
            throws IOException {
        Matcher parts = RULE.matcher(word);
        if (!parts.matches()) {
            return word;
        }
        String rule = parts.group(2);
        if (rule.equals("resetdbs") || rule.startsWith("db=")) {
            results.problem("The user " + user + " is limited to some databases, and Ebb has no such rule."
                    + " Define the users on TO yourself, and add --no-users.");
            return word;
        }
        boolean isOfModule = rule.startsWith("@", 1)
                ? !categories.contains(rule.substring(2))
                : isModuleCommand(rule.substring(1).replaceFirst("\\|.*", ""));
        if (isOfModule) {
            results.warn(
                    "The rule " + rule + " of the user " + user + " is left out, since it names a module's commands.");
        }
        return isOfModule ? parts.group(1) + parts.group(3) : word;
    }

    /** Most have a dot in their names, which tells even if FROM refuses COMMAND INFO. */
    private boolean isModuleCommand(String command) throws IOException {
        return command.contains(".") || from.hasFlag(command, "module");
    }
}
