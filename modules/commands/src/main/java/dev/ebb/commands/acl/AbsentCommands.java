package dev.ebb.commands.acl;

import java.util.Set;
import java.util.regex.Pattern;

/**
 * The commands and categories that Redis or Valkey has and Ebb lacks. An ACL file written for Redis may name them, most often to
 * forbid them. Such a rule is kept and has no effect, whereas a misspelt name is still refused.
 */
final class AbsentCommands {
    private static final Set<String> NAMES = Set.of("""
            @array arcount ardel ardelrange arget argetrange argrep arinfo arinsert arlastitems arlen armget armset
            arnext arop arring arscan arseek arset
            vadd vcard vdim vemb vgetattr vinfo vismember vlinks vrandmember vrange vrem vsetattr vsim
            module module|help module|list module|load module|loadex module|unload
            lolwut memory|malloc-stats pfdebug pfselftest restore-asking script|debug trimslots
            client|capa client|import-source clusterscan script|show
            commandlog commandlog|get commandlog|help commandlog|len commandlog|reset
            """.split("\\s+"));

    private static final Pattern CLUSTER_SUBCOMMAND = Pattern.compile("cluster\\|[a-z-]+");

    private AbsentCommands() {}

    /** @param subject what follows a rule's sign, in lower case */
    static boolean contains(String subject) {
        // Only a shard's CLUSTER has subcommands, and even that lacks some of Redis's.
        return NAMES.contains(subject) || CLUSTER_SUBCOMMAND.matcher(subject).matches();
    }

    /** Whether it is a command with no subcommands, a bar, and an argument, as in {@code lolwut|5}. */
    static boolean containsWithFirstArgument(String subject) {
        String[] parts = subject.split("\\|", -1);
        return parts.length == 2
                && !parts[1].isEmpty()
                && NAMES.contains(parts[0])
                && !NAMES.contains(parts[0] + "|help");
    }
}
