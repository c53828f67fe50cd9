package dev.ebb.it.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Client;
import dev.ebb.commands.TestClient;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Two servers that get the same requests. It notes where their replies differ, and which commands have succeeded. */
final class Twins {
    private static final int REMEMBERED_REQUESTS = 400;
    private static final Map<String, String> READERS = Map.of(
            "string",
            "GET _",
            "list",
            "LRANGE _ 0 -1",
            "set",
            "SMEMBERS _",
            "zset",
            "ZRANGE _ 0 -1 WITHSCORES",
            "hash",
            "HGETALL _",
            "stream",
            "XINFO STREAM _ FULL COUNT 0");

    final Set<String> succeeded = new TreeSet<>();
    /** The first for each command. */
    final Map<String, String> differences = new TreeMap<>();

    private final Client ebb;
    private final Client redis;
    private final Deque<List<String>> recent = new ArrayDeque<>();
    private boolean diverged;

    Twins(Client ebb, Client redis) {
        this.ebb = ebb;
        this.redis = redis;
    }

    Reply run(String line) {
        List<String> words = List.of(line.split(" "));
        return run(words.get(0).toLowerCase(Locale.ROOT), words);
    }

    /** Returns Redis's reply. */
    Reply run(String name, List<String> words) {
        return compare(name, words, ask(ebb, words), ask(redis, words));
    }

    /** Runs a command between MULTI and EXEC, where it cannot block. */
    void runAtomically(String name, List<String> words) {
        run("MULTI");
        run("(queued)", words);
        Reply ours = ask(ebb, List.of("EXEC"));
        Reply theirs = ask(redis, List.of("EXEC"));
        if (ours instanceof Reply.Aggregate && theirs instanceof Reply.Aggregate) {
            succeeded.add("exec");
            compare(name, words, ours.items().get(0), theirs.items().get(0));
        } else {
            compare("exec", words, ours, theirs);
        }
    }

    /** Follows each server's own cursors to the end. */
    void scan(String name, List<String> words) {
        int stride = name.equals("zscan") || (name.equals("hscan") && !words.contains("NOVALUES")) ? 2 : 1;
        int cursorIndex = name.equals("scan") ? 1 : 2;
        compare(name, words, scanAll(ebb, words, cursorIndex, stride), scanAll(redis, words, cursorIndex, stride));
    }

    /** Compares every key of the databases in use, and starts afresh if they have come apart. */
    void compareData() {
        for (String database : List.of("1", "0")) {
            run("SELECT " + database);
            for (Reply key : run("KEYS *").items()) {
                compareKey(new String(((Reply.Bulk) key).bytes().toBytes(), ISO_8859_1));
            }
        }
        recover();
    }

    /** Whether Redis has a stream here with a group that has read more entries than were added, which Ebb corrects. */
    boolean redisHasOvercounted(String key) {
        Reply stream = ask(redis, List.of("XINFO", "STREAM", key));
        if (stream instanceof Reply.Failure) {
            return false;
        }
        long added = Declared.fields(stream).get("entries-added").number();
        return ask(redis, List.of("XINFO", "GROUPS", key)).items().stream()
                .map(group -> Declared.fields(group).get("entries-read"))
                .anyMatch(read -> read instanceof Reply.Int && read.number() > added);
    }

    /** Ebb notes the gap that a trim leaves in the middle of a stream, and Redis does not. The entries must still agree. */
    void dropStreamIfGapsDiffer(String key) {
        List<String> request = List.of("XINFO", "STREAM", key);
        Reply ours = ask(ebb, request);
        Reply theirs = ask(redis, request);
        String field = "max-deleted-entry-id";
        if (ours instanceof Reply.Aggregate
                && theirs instanceof Reply.Aggregate
                && !Declared.fields(ours)
                        .get(field)
                        .equals(Declared.fields(theirs).get(field))) {
            run("XRANGE " + key + " - +");
            run("DEL " + key);
        }
    }

    void recover() {
        if (diverged) {
            diverged = false;
            run("FLUSHALL");
            run("SELECT 0");
            recent.clear();
        }
    }

    private void compareKey(String key) {
        String type = run("type", List.of("TYPE", key)).text();
        List<String> reader = Stream.of(READERS.get(type).split(" "))
                .map(word -> word.equals("_") ? key : word)
                .toList();
        Reply value = run(reader.get(0).toLowerCase(Locale.ROOT), reader);
        run("pexpiretime", List.of("PEXPIRETIME", key));
        if (type.equals("hash")) {
            Declared.fields(value)
                    .keySet()
                    .forEach(field -> run("hpexpiretime", List.of("HPEXPIRETIME", key, "FIELDS", "1", field)));
        }
    }

    private Reply compare(String name, List<String> words, Reply ours, Reply theirs) {
        if (!Likeness.holds(name, ours, theirs)) {
            diverged = true;
            List<List<String>> related = recent.stream()
                    .filter(earlier -> words.stream().anyMatch(word -> word.contains(":") && earlier.contains(word)))
                    .toList();
            differences.putIfAbsent(
                    name,
                    words + "\n  Ebb:   " + TestClient.show(ours) + "\n  Redis: " + TestClient.show(theirs)
                            + "\n  after: " + related.subList(Math.max(0, related.size() - 8), related.size()));
        } else if (!(theirs instanceof Reply.Failure)) {
            succeeded.add(name);
            remember(words);
        }
        return theirs;
    }

    /** Keeps a request, to show it beside a later difference in one of its keys. */
    void remember(List<String> words) {
        recent.add(words);
        if (recent.size() > REMEMBERED_REQUESTS) {
            recent.remove();
        }
    }

    private static Reply scanAll(Client client, List<String> request, int cursorIndex, int stride) {
        List<String> words = new ArrayList<>(request);
        List<Reply> found = new ArrayList<>();
        boolean fromStart = words.size() > cursorIndex && words.get(cursorIndex).equals("0");
        do {
            Reply page = ask(client, words);
            if (page instanceof Reply.Failure) {
                return page;
            }
            found.addAll(page.items().get(1).items());
            words.set(cursorIndex, page.items().get(0).text());
        } while (!words.get(cursorIndex).equals("0"));
        // Any other cursor means something to one server only.
        return fromStart
                ? Reply.bulks(Likeness.sorted(found, stride).stream().distinct().toArray(String[]::new))
                : Reply.ok();
    }

    static Reply ask(Client client, List<String> words) {
        try {
            client.send(words.stream()
                    .map(word -> Slice.of(word.getBytes(ISO_8859_1)))
                    .toList());
            return Likeness.withPlainZeros(client.read());
        } catch (IOException e) {
            throw new UncheckedIOException(words.toString(), e);
        }
    }
}
