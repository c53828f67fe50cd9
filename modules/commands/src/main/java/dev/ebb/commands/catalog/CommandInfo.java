package dev.ebb.commands.catalog;

import dev.ebb.base.settings.Syntaxes;
import dev.ebb.commands.Command;
import dev.ebb.commands.acl.Category;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.commands.declaration.KeyUse;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.resp.RespWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One command as COMMAND INFO describes it. */
final class CommandInfo {
    private static final Set<Flag> UNLISTED = Set.of(Flag.MAY_REPLICATE, Flag.DANGEROUS, Flag.UNGATED, Flag.UNQUEUED);

    private CommandInfo() {}

    static void write(Command command, RespWriter reply) {
        Keys.Range range = leadingRange(command);
        reply.array(10);
        reply.bulk(command.name());
        reply.integer(command.arity());
        writeSet(flagsOf(command), reply);
        reply.integer(range.first());
        reply.integer(range.last());
        reply.integer(range.step());
        writeSet(
                Category.of(command).stream()
                        .map(category -> "@" + Syntaxes.spell(category))
                        .toList(),
                reply);
        reply.set(0);
        reply.set(command.keys().size());
        command.keys().forEach(keys -> writeKeys(keys, reply));
        reply.set(command.subcommands().size());
        command.subcommands().forEach(subcommand -> write(subcommand, reply));
    }

    /** What is done to the key is in capitals, and what is done to its data is not. */
    static void writeUses(Keys keys, RespWriter reply) {
        writeSet(
                keys.uses().stream()
                        .map(use -> use.compareTo(KeyUse.ACCESS) < 0 ? use.name() : Syntaxes.spell(use))
                        .toList(),
                reply);
    }

    private static List<String> flagsOf(Command command) {
        boolean keysMove = command.keys().stream().anyMatch(keys -> !(keys.place() instanceof Keys.Range));
        return Stream.concat(
                        Stream.of(Flag.values())
                                .filter(flag -> command.has(flag) && !UNLISTED.contains(flag))
                                .map(flag -> flag.name().toLowerCase(Locale.ROOT)),
                        keysMove ? Stream.of("movablekeys") : Stream.empty())
                .toList();
    }

    /** The keys that are at fixed places, as the one range that older clients understand. */
    private static Keys.Range leadingRange(Command command) {
        return command.keys().stream()
                .flatMap(keys -> keys.place() instanceof Keys.Range range ? Stream.of(range) : Stream.empty())
                .reduce((one, next) -> new Keys.Range(one.first(), next.last(), one.step()))
                .orElse(new Keys.Range(0, 0, 0));
    }

    private static void writeKeys(Keys keys, RespWriter reply) {
        reply.map(3);
        reply.bulk("flags");
        writeUses(keys, reply);
        if (keys.place() instanceof Keys.Range range) {
            int last = range.last() < 0 ? range.last() : range.last() - range.first();
            writeSearch("begin_search", "index", Map.of("index", range.first()), reply);
            writeSearch("find_keys", "range", Map.of("lastkey", last, "keystep", range.step(), "limit", 0), reply);
        } else if (keys.place() instanceof Keys.Counted counted) {
            writeSearch("begin_search", "index", Map.of("index", counted.countIndex()), reply);
            writeSearch("find_keys", "keynum", Map.of("keynumidx", 0, "firstkey", 1, "keystep", counted.step()), reply);
        } else {
            writeSearch("begin_search", "unknown", Map.of(), reply);
            writeSearch("find_keys", "unknown", Map.of(), reply);
        }
    }

    private static void writeSearch(String step, String type, Map<String, Integer> spec, RespWriter reply) {
        reply.bulk(step);
        reply.map(2);
        reply.bulk("type");
        reply.bulk(type);
        reply.bulk("spec");
        reply.map(spec.size());
        new TreeMap<>(spec).forEach((name, number) -> {
            reply.bulk(name);
            reply.integer(number);
        });
    }

    static void writeSet(List<String> words, RespWriter reply) {
        reply.set(words.size());
        words.forEach(reply::status);
    }
}
