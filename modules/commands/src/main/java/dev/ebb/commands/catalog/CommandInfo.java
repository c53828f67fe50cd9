package dev.ebb.commands.catalog;

import dev.ebb.base.settings.Syntaxes;
import dev.ebb.commands.Command;
import dev.ebb.commands.acl.Category;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.commands.declaration.KeyUse;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.resp.RespWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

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
        Set<Category> categories = Category.of(command);
        reply.set(categories.size());
        categories.forEach(category -> reply.status("@" + category.label()));
        reply.set(0);
        writeKeySpecs(command, reply);
        reply.set(command.subcommands().size());
        command.subcommands().forEach(subcommand -> write(subcommand, reply));
    }

    /** What is done to the key is in capitals, and what is done to its data is not. */
    static void writeUses(Keys keys, RespWriter reply) {
        reply.set(keys.uses().size());
        keys.uses().forEach(use -> reply.status(use.compareTo(KeyUse.ACCESS) < 0 ? use.name() : Syntaxes.spell(use)));
    }

    private static List<String> flagsOf(Command command) {
        List<String> flags = new ArrayList<>();
        for (Flag flag : Flag.values()) {
            if (command.has(flag) && !UNLISTED.contains(flag)) {
                flags.add(flag.name().toLowerCase(Locale.ROOT));
            }
        }
        if (command.keys().stream().anyMatch(keys -> !(keys.place() instanceof Keys.Range))) {
            flags.add("movablekeys");
        }
        return flags;
    }

    /** The keys that are at fixed places, as the one range that older clients understand. */
    private static Keys.Range leadingRange(Command command) {
        Keys.Range joined = command.shardChannels();
        for (Keys keys : command.keys()) {
            if (keys.place() instanceof Keys.Range range) {
                joined = joined == null ? range : new Keys.Range(joined.first(), range.last(), joined.step());
            }
        }
        return joined == null ? new Keys.Range(0, 0, 0) : joined;
    }

    private static void writeKeySpecs(Command command, RespWriter reply) {
        Keys.Range channels = command.shardChannels();
        reply.set(command.keys().size() + (channels == null ? 0 : 1));
        command.keys().forEach(keys -> writeKeySpec(() -> writeUses(keys, reply), keys.place(), reply));
        if (channels != null) {
            writeKeySpec(() -> writeSet(List.of("not_key"), reply), channels, reply);
        }
    }

    private static void writeKeySpec(Runnable writeFlags, Keys.Place place, RespWriter reply) {
        reply.map(3);
        reply.bulk("flags");
        writeFlags.run();
        if (place instanceof Keys.Range range) {
            int last = range.last() < 0 ? range.last() : range.last() - range.first();
            writeSearch("begin_search", "index", Map.of("index", range.first()), reply);
            writeSearch("find_keys", "range", Map.of("lastkey", last, "keystep", range.step(), "limit", 0), reply);
        } else if (place instanceof Keys.Counted counted) {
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
