package dev.ebb.tools.migrate;

import dev.ebb.client.Info;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the commands that FROM's clients have used, by its statistics, and that they could not send to TO. */
final class CommandCheck {
    /** What servers send each other, what clients only try, and what this check sends itself. */
    private static final Pattern MEANINGLESS = Pattern.compile("psync|sync|replconf|replicaof|slaveof|failover"
            + "|restore-asking|trimslots|asking|readonly|readwrite|cluster(\\|.*)?|client\\|capa"
            + "|.*\\|help|module\\|list|ft\\._list|post|host:?");

    /** Commands for operators that Redis does not flag as {@code admin}. */
    private static final Pattern OPERATORS = Pattern.compile(
            "lolwut|memory\\|malloc-stats|script\\|(debug|show)|client\\|import-source|commandlog(\\|.*)?");

    private final MigrationServer to;
    private final Set<String> offered;
    private final Set<String> ignored;
    private final CheckResults results;
    private final SortedMap<String, Long> lackingCalls = new TreeMap<>();
    private final Set<String> administrative = new TreeSet<>();

    CommandCheck(MigrationServer to, Set<String> ignored, CheckResults results) throws IOException {
        this.to = to;
        this.ignored = ignored;
        this.results = results;
        offered = to.call("COMMAND", "LIST").items().stream().map(Reply::text).collect(Collectors.toSet());
    }

    void run(List<MigrationServer> shards) throws IOException {
        for (MigrationServer shard : shards) {
            Info statistics = shard.info("commandstats");
            for (String field : statistics.namesLike("cmdstat_.+").sorted().toList()) {
                String command = field.substring("cmdstat_".length()).toLowerCase(Locale.ROOT);
                long calls = statistics.parts(field).number("calls");
                if (calls > 0 && !MEANINGLESS.matcher(command).matches()) {
                    check(shard, command, calls);
                }
            }
        }
        lackingCalls.forEach((command, calls) -> report(
                command,
                String.format(
                        Locale.ROOT,
                        "TO lacks the command %s, which FROM has run %,d %s.",
                        spell(command),
                        calls,
                        calls == 1 ? "time" : "times")));
    }

    private void check(MigrationServer shard, String command, long calls) throws IOException {
        if (OPERATORS.matcher(command).matches() || shard.hasFlag(command, "admin") || to.hasFlag(command, "admin")) {
            administrative.add(command);
        }
        if (!offered.contains(command)) {
            lackingCalls.merge(command, calls, Long::sum);
            return;
        }
        // Statistics and COMMAND LIST have a renamed command's true name, whereas COMMAND INFO wants its new one.
        String container = command.replaceFirst("\\|.*", "");
        boolean isRenamedOnFrom = !shard.offers(container);
        boolean isRenamedOnTo = !to.offers(container);
        if (isRenamedOnFrom && isRenamedOnTo) {
            results.warn(
                    "Both servers have renamed " + spell(container) + ". Make sure that the new names are the same.");
        } else if (isRenamedOnFrom || isRenamedOnTo) {
            report(
                    command,
                    spell(container) + " is in use, and only " + (isRenamedOnFrom ? "FROM" : "TO")
                            + " has renamed it. Start TO with the same rename-command lines as FROM.");
        }
    }

    private void report(String command, String finding) {
        if (ignored.contains(command) || ignored.contains(command.replaceFirst("\\|.*", ""))) {
            results.warn(finding);
        } else if (administrative.contains(command)) {
            results.warn(finding + " It is a command for operators.");
        } else {
            results.problem(finding + " If no client needs it, add --ignore-commands '" + command + "'.");
        }
    }

    private static String spell(String command) {
        return command.replace('|', ' ').toUpperCase(Locale.ROOT);
    }
}
