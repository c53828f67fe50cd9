package dev.ebb.commands.acl;

import dev.ebb.commands.Command;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.commands.declaration.Group;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The named sets of commands that access rules speak of, such as {@code @read}. They follow from declarations. */
public enum Category {
    KEYSPACE,
    READ,
    WRITE,
    SET,
    SORTEDSET,
    LIST,
    HASH,
    STRING,
    BITMAP,
    HYPERLOGLOG,
    GEO,
    STREAM,
    PUBSUB,
    ADMIN,
    FAST,
    SLOW,
    BLOCKING,
    DANGEROUS,
    CONNECTION,
    TRANSACTION,
    SCRIPTING;

    /** In the order of the constants, which is the order in which Redis lists them. */
    public static Set<Category> of(Command command) {
        Set<Category> categories = EnumSet.of(command.has(Flag.FAST) ? FAST : SLOW);
        categories.addAll(bySubject(command));
        if (command.has(Flag.WRITE)) {
            categories.add(WRITE);
        }
        if (command.has(Flag.READONLY) && command.group() != Group.SCRIPTING) {
            categories.add(READ);
        }
        if (command.has(Flag.ADMIN)) {
            categories.addAll(List.of(ADMIN, DANGEROUS));
        }
        if (command.has(Flag.DANGEROUS)) {
            categories.add(DANGEROUS);
        }
        if (command.has(Flag.PUBSUB)) {
            categories.add(PUBSUB);
        }
        if (command.has(Flag.BLOCKING)) {
            categories.add(BLOCKING);
        }
        return categories;
    }

    /** In lower case, without the {@code @}. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public Stream<Command> commandsIn(CommandTable table) {
        return table.allWithSubcommands().filter(command -> of(command).contains(this));
    }

    static Optional<Category> named(String label) {
        return Stream.of(values())
                .filter(category -> category.name().equalsIgnoreCase(label))
                .findFirst();
    }

    /** A command's category mostly follows from its group. The cases here are those where Redis departs from that. */
    private static List<Category> bySubject(Command command) {
        return switch (command.usage().firstWord()) {
            case "command", "asking", "readonly", "readwrite", "wait", "waitaof" -> List.of(CONNECTION);
            case "dbsize", "flushall", "flushdb", "swapdb", "restore-asking" -> List.of(KEYSPACE);
            case "lastsave", "role" -> List.of(ADMIN, DANGEROUS);
            case "sort", "sort_ro" -> List.of(SET, SORTEDSET, LIST, DANGEROUS);
            default -> command.subcommands().isEmpty() ? byGroup(command.group()) : List.of();
        };
    }

    private static List<Category> byGroup(Group group) {
        return switch (group) {
            case BITMAP -> List.of(BITMAP);
            case CONNECTION -> List.of(CONNECTION);
            case GENERIC -> List.of(KEYSPACE);
            case GEO -> List.of(GEO);
            case HASH -> List.of(HASH);
            case HYPERLOGLOG -> List.of(HYPERLOGLOG);
            case LIST -> List.of(LIST);
            case SCRIPTING -> List.of(SCRIPTING);
            case SET -> List.of(SET);
            case SORTED_SET -> List.of(SORTEDSET);
            case STREAM -> List.of(STREAM);
            case STRING -> List.of(STRING);
            case TRANSACTIONS -> List.of(TRANSACTION);
            case CLUSTER, PUBSUB, SERVER -> List.of();
        };
    }
}
