package dev.ebb.tools.migrate;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.client.KeyScan;
import dev.ebb.resp.Reply;
import dev.ebb.tools.sources.Progress;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** Finds the data on FROM that TO could not hold. It asks for the type of every key, since no statistic has them all. */
final class DataCheck {
    /** A key that has gone since the SCAN has the type {@code none}. */
    private static final Set<String> EBBS_TYPES = Set.of("none", "string", "list", "set", "zset", "hash", "stream");

    private final SortedMap<String, ForeignKeys> foreignKeys = new TreeMap<>();
    private final Set<String> modules = new TreeSet<>();
    private final long databasesOfTo;
    private final CheckResults results;
    private final Progress progress;
    private long done;
    private long total;

    private record ForeignKeys(long count, String example) {}

    DataCheck(long databasesOfTo, CheckResults results, Progress progress) {
        this.databasesOfTo = databasesOfTo;
        this.results = results;
        this.progress = progress;
    }

    void run(List<MigrationServer> shards) throws IOException {
        for (MigrationServer shard : shards) {
            total += shard.info("keyspace").keys();
        }
        for (MigrationServer shard : shards) {
            checkModules(shard);
            for (int database : shard.info("keyspace").keysByDatabase().keySet()) {
                checkDatabase(shard, database);
            }
        }
        foreignKeys.forEach((type, keys) -> results.problem(String.format(
                Locale.ROOT,
                "Ebb lacks the type %s, and FROM has %,d %s of it, such as %s.",
                type,
                keys.count,
                keys.count == 1 ? "key" : "keys",
                keys.example)));
        if (!modules.isEmpty()) {
            results.warn("Ebb has no modules, and FROM has loaded " + String.join(", ", modules)
                    + ". That matters only if their commands or data are in use.");
        }
    }

    private void checkModules(MigrationServer shard) throws IOException {
        if (shard.ask("MODULE", "LIST") instanceof Reply.Aggregate loaded) {
            loaded.items().forEach(module -> modules.add(module.items().get(1).text()));
        }
        // Valkey runs its scripts in a module, and Ebb has Lua built in.
        modules.remove("lua");
        // An index is data, but no key.
        List<String> indexes = modules.contains("search") ? shard.askForList("FT._LIST") : List.of();
        if (!indexes.isEmpty()) {
            results.problem("Ebb lacks search indexes, and FROM has " + String.join(", ", indexes) + ".");
        }
    }

    private void checkDatabase(MigrationServer shard, int database) throws IOException {
        if (database >= databasesOfTo) {
            results.problem(
                    "FROM has keys in database " + database + ", and TO's last database is " + (databasesOfTo - 1)
                            + ". Move those keys, or start an Ebb without shards and with a higher value of `databases`.");
        }
        shard.call("SELECT", Integer.toString(database));
        KeyScan scan = new KeyScan(shard::call);
        while (scan.hasNextPage()) {
            checkKeys(shard, database, scan.nextPage());
            progress.report("Checking the types of FROM's keys", done, total);
        }
    }

    private void checkKeys(MigrationServer shard, int database, List<Slice> keys) throws IOException {
        List<Reply> types = shard.askAll(
                keys.stream().map(key -> List.of(Slice.of("TYPE"), key)).toList());
        for (int i = 0; i < keys.size(); i++) {
            String type = shard.require("TYPE", types.get(i)).text();
            if (!EBBS_TYPES.contains(type)) {
                foreignKeys.merge(
                        type,
                        new ForeignKeys(1, Words.quote(keys.get(i)) + " in database " + database),
                        (earlier, one) -> new ForeignKeys(earlier.count + 1, earlier.example));
            }
        }
        done += keys.size();
    }
}
