package dev.ebb.server.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.streams.EntryCursor;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.keyspace.types.StringValue;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keys that expire into a stream, and the check that each gets there exactly once.
 *
 * <p>An order's name is used once, and the script that stores it also adds it to a list of all that were placed. So in
 * any state of any server, whatever history has led there, a placed order is either stored or in the stream.
 */
public final class Orders {
    private static final String PLACE =
            "redis.call('SET', unpack(ARGV)) redis.call('APPEND', '%sorder-list', ARGV[1] .. ' ')";

    private final Timeline time;
    private final String prefix;
    private int count;

    /** @param prefix starts the name of each of its keys */
    public Orders(Timeline time, String prefix) {
        this.time = time;
        this.prefix = prefix;
    }

    /** Every server of a run has these, ahead of any others. */
    public static String rules(String prefix) {
        return "--key-rule #order:* ttl 1 jitter 50 expired-to #order-log --key-rule #order-list".replace("#", prefix);
    }

    static boolean owns(Slice key) {
        return key.toString().startsWith("order");
    }

    /** A request that places an order, with a TTL or without, or one that comes upon an earlier order. */
    public List<String> next() {
        String earlier = prefix + "order:" + time.below(count + 1);
        if (time.oneIn(3)) {
            return time.anyOf(List.of(
                    List.of("GET", earlier),
                    List.of("PEXPIRE", earlier, "20"),
                    List.of("KEYS", prefix + "order*"),
                    List.of("XREAD", "STREAMS", prefix + "order-log", earlier, "$", "$")));
        }
        String name = prefix + "order:" + count++;
        List<String> ttl = time.oneIn(3) ? List.of() : List.of("PX", Long.toString(1 + time.upTo(300)));
        return Stream.concat(Stream.of("EVAL", PLACE.formatted(prefix), "0", name, "for " + name), ttl.stream())
                .toList();
    }

    /**
     * Checks one server's data, and returns whether any order has expired there.
     *
     * @param mayHaveLostSome whether eviction or a command may have taken orders or their stream
     */
    public static boolean check(
            Object server, Keyspace keyspace, int databaseIndex, String prefix, boolean mayHaveLostSome) {
        Database database = keyspace.databases().stream()
                .filter(used -> used.index() == databaseIndex)
                .findAny()
                .orElse(null);
        if (database == null) {
            return false;
        }
        List<String> found = logged(stored(keyspace, database, prefix + "order-log"));
        boolean hasAnyExpired = !found.isEmpty();
        List<String> placed = stored(keyspace, database, prefix + "order-list") instanceof StringValue list
                ? List.of(list.bytes().toString().split(" "))
                : List.of();
        for (String name : placed) {
            Value order = stored(keyspace, database, name);
            if (order != null) {
                assertThat(order.hasDeadline())
                        .as("rules: whether %s has a deadline on %s", name, server)
                        .isTrue();
                found.add(name);
            }
        }
        assertThat(found)
                .as("rules: the orders of %s, stored or expired", server)
                .doesNotHaveDuplicates();
        if (!mayHaveLostSome) {
            assertThat(placed).as("rules: the orders placed on %s", server).isSubsetOf(found);
        }
        return hasAnyExpired;
    }

    private static List<String> logged(@Nullable Value log) {
        List<String> names = new ArrayList<>();
        if (log instanceof StreamValue stream) {
            EntryCursor entries = stream.range(StreamId.MIN, StreamId.MAX);
            while (entries.next()) {
                List<String> words = Stream.generate(() -> entries.nextWord().toString())
                        .limit(entries.wordCount())
                        .toList();
                assertThat(words).endsWith("value", "for " + words.get(1));
                names.add(words.get(1));
            }
        }
        return names;
    }

    /** With no look-up, which would expire it. */
    private static @Nullable Value stored(Keyspace keyspace, Database database, String key) {
        Entry entry = keyspace.newEntry();
        return database.table().find(Slice.of(key), entry.record())
                ? entry.bind(database.table(), entry.record().ref()).value()
                : null;
    }
}
