package dev.ebb.server.clients;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Session;
import dev.ebb.commands.Transaction;
import dev.ebb.commands.declaration.Group;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.MemberPrefetcher;
import dev.ebb.keyspace.Prefetcher;
import dev.ebb.resp.ProtocolException;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run of one client's requests, read ahead so that the cache misses on their keys overlap. Clients share it. */
final class RequestBatch {
    private static final int MAX_REQUESTS = Prefetcher.MAX_KEYS;

    /** A batch ends once it has so many words, as each takes a view on the heap. */
    private static final int MAX_WORDS = 4096;

    private final Request[] requests =
            Stream.generate(Request::new).limit(MAX_REQUESTS).toArray(Request[]::new);
    private final @Nullable Command[] commands = new Command[MAX_REQUESTS];
    private final CommandTable table;
    private final Prefetcher prefetcher;
    private @Nullable Database expectedIn;
    private final MemberPrefetcher members;

    RequestBatch(CommandTable table, Keyspace keyspace) {
        this.table = table;
        prefetcher = keyspace.newPrefetcher();
        members = keyspace.newMemberPrefetcher();
    }

    /**
     * Returns how many requests it has read.
     *
     * @throws ProtocolException only for the first, as those before a bad one still have to run
     * @throws MemoryExhaustedException likewise
     */
    int fill(RequestReader reader, Database database) {
        int count = 0;
        try {
            for (int words = 0; count < MAX_REQUESTS && words < MAX_WORDS && reader.next(requests[count]); ) {
                words += requests[count].size();
                commands[count] = requests[count].size() == 0 ? null : table.find(requests[count]);
                count++;
            }
        } catch (ProtocolException | MemoryExhaustedException e) {
            if (count == 0) {
                throw e;
            }
        }
        if (count > 1 && prefetcher.paysFor(database)) {
            prefetch(count, database);
        }
        prefetchMembers(count, database);
        return count;
    }

    boolean prefetchesIn(Database database) {
        return prefetcher.paysFor(database);
    }

    /** Notes the key of one client's next request, for {@link #prefetchExpected}. The reader is left where it was. */
    void expect(RequestReader reader, Database database) {
        if (expectedIn == null) {
            expectedIn = database;
        }
        try {
            if (database.equals(expectedIn) && reader.next(requests[0])) {
                prefetcher.add(requests[0]);
            }
        } catch (ProtocolException | MemoryExhaustedException | OutOfMemoryError ignored) {
            // The client meets this again when its turn comes.
        }
        reader.rewind();
    }

    void prefetchExpected() {
        if (expectedIn != null) {
            prefetcher.warm(expectedIn);
            expectedIn = null;
        }
    }

    Request request(int index) {
        return requests[index];
    }

    @Nullable
    Command command(int index) {
        return commands[index];
    }

    /** Whether this request is about scripts, or may be the EXEC of a transaction that has one. */
    boolean mayHoldScript(int index, Session session) {
        Command command = commands[index];
        if (command == null || command.group() != Group.TRANSACTIONS) {
            return command != null && command.group() == Group.SCRIPTING;
        }
        Transaction transaction = session.state(Transaction.class);
        return transaction != null && transaction.hasScript();
    }

    /** Lets go of the requests' views, of which there may be millions. */
    void release() {
        Stream.of(requests).forEach(Request::release);
    }

    private void prefetch(int count, Database database) {
        for (int i = 0; i < count; i++) {
            Command command = commands[i];
            if (command != null && !command.keys().isEmpty()) {
                prefetcher.add(requests[i]);
            }
        }
        prefetcher.warm(database);
    }

    /** However few keys a database has, one of them may be a collection that is larger than the cache. */
    private void prefetchMembers(int count, Database database) {
        for (int i = 0; i < count; i++) {
            Command command = commands[i];
            int index = command == null ? 0 : command.memberIndex();
            if (index > 0 && index < requests[i].size()) {
                members.add(requests[i].get(1), requests[i].get(index));
            }
        }
        members.warm(database);
    }
}
