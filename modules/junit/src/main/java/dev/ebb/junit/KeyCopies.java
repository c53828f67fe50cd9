package dev.ebb.junit;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Client;
import dev.ebb.client.KeyScan;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A copy of every key of one primary, as DUMP gives it. */
final class KeyCopies {
    private static final int PIPELINE_COMMANDS = 256;
    private static final List<String> QUESTIONS = List.of("DUMP", "PEXPIRETIME", "PTTL", "TYPE");

    private record Name(int database, Slice key) {}

    private record Copy(Slice dump, long deadlineMs, long ttlMs, boolean isStream) {
        boolean isLike(@Nullable Copy other) {
            return other != null && dump.equals(other.dump) && deadlineMs == other.deadlineMs;
        }
    }

    private record Group(Name stream, Reply name) {}

    private final Map<Name, Copy> copies = new HashMap<>();
    private final Set<Group> groups = new HashSet<>();
    private final Set<Group> groupsWithConsumers = new HashSet<>();

    private KeyCopies() {}

    static KeyCopies read(Client primary) throws IOException {
        KeyCopies keys = new KeyCopies();
        for (int database : primary.info("keyspace").keysByDatabase().keySet()) {
            primary.call("SELECT", Integer.toString(database));
            KeyScan scan = new KeyScan(primary::call);
            while (scan.hasNextPage()) {
                keys.add(database, scan.nextPage(), primary);
            }
        }
        return keys;
    }

    /** Whether somebody has read from a consumer group that the earlier copies lack. */
    boolean hasConsumedGroupsBeyond(KeyCopies earlier) {
        return !earlier.groups.containsAll(groupsWithConsumers);
    }

    boolean hasStreamsUnlike(KeyCopies earlier) {
        return copies.entrySet().stream()
                .anyMatch(entry ->
                        entry.getValue().isStream && !entry.getValue().isLike(earlier.copies.get(entry.getKey())));
    }

    /**
     * Makes the primary hold these keys in place of those that it has. A key that has not changed is not touched. One
     * that has changed gets back the time that it had left, since its old deadline may have passed.
     */
    void replace(KeyCopies present, Client primary) throws IOException {
        List<List<Slice>> commands = new ArrayList<>();
        for (Name name : present.copies.keySet()) {
            if (!copies.containsKey(name)) {
                commands.add(select(name));
                commands.add(List.of(Slice.of("DEL"), name.key));
            }
        }
        copies.forEach((name, copy) -> {
            if (!copy.isLike(present.copies.get(name))) {
                Slice ttl = Slice.of(copy.deadlineMs < 0 ? 0 : Math.max(1, copy.ttlMs));
                commands.add(select(name));
                commands.add(List.of(Slice.of("RESTORE"), name.key, ttl, copy.dump, Slice.of("REPLACE")));
            }
        });
        callAll(commands, primary);
    }

    private void add(int database, List<Slice> keys, Client primary) throws IOException {
        List<Name> names = keys.stream().map(key -> new Name(database, key)).toList();
        List<Reply> replies = callAll(
                names.stream()
                        .flatMap(name -> QUESTIONS.stream().map(ask -> List.of(Slice.of(ask), name.key)))
                        .toList(),
                primary);
        for (int i = 0; i < names.size(); i++) {
            List<Reply> answers = replies.subList(i * QUESTIONS.size(), (i + 1) * QUESTIONS.size());
            // A key may have expired since the scan.
            if (!(answers.get(0) instanceof Reply.Nil) && !answers.get(3).text().equals("none")) {
                Copy copy = new Copy(
                        answers.get(0).bytes(),
                        answers.get(1).number(),
                        answers.get(2).number(),
                        answers.get(3).text().equals("stream"));
                copies.put(names.get(i), copy);
                if (copy.isStream) {
                    addGroupsOf(names.get(i), primary);
                }
            }
        }
    }

    private void addGroupsOf(Name stream, Client primary) throws IOException {
        List<Slice> question = List.of(Slice.of("XINFO"), Slice.of("GROUPS"), stream.key);
        for (Reply description : callAll(List.of(question), primary).get(0).items()) {
            // A description begins: "name", the name, "consumers", their number.
            Group group = new Group(stream, description.items().get(1));
            groups.add(group);
            if (description.items().get(3).number() > 0) {
                groupsWithConsumers.add(group);
            }
        }
    }

    /** Sends the commands in pipelines, and throws the first error. */
    private static List<Reply> callAll(List<List<Slice>> commands, Client primary) throws IOException {
        List<Reply> replies = new ArrayList<>();
        while (replies.size() < commands.size()) {
            int end = Math.min(commands.size(), replies.size() + PIPELINE_COMMANDS);
            for (Reply reply : primary.pipeline(commands.subList(replies.size(), end))) {
                if (reply instanceof Reply.Failure) {
                    throw new IOException(commands.get(replies.size()).get(0) + " failed: " + reply.text());
                }
                replies.add(reply);
            }
        }
        return replies;
    }

    private static List<Slice> select(Name name) {
        return List.of(Slice.of("SELECT"), Slice.of(name.database));
    }
}
