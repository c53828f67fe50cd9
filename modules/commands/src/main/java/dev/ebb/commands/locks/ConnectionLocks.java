package dev.ebb.commands.locks;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.Admission;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Executor;
import dev.ebb.commands.Origin;
import dev.ebb.commands.Peer;
import dev.ebb.commands.Session;
import dev.ebb.commands.SessionState;
import dev.ebb.commands.Verdict;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Entry;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.resp.Request;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Releases the locks that were taken with CONNECTION, once their connection has closed or been reset.
 *
 * <p>A connection is tied to a grant, which its token identifies, and not to a name or an owner. So a lock that has been
 * granted anew is left alone. A connection can close in the middle of anything, so the release is a LOCK RELEASE that
 * this chore runs afterwards. It passes {@link Admission}, and is tried again for as long as writes are paused or refused,
 * or memory is short.
 *
 * <p>The ties are this server's alone. It drops them when it becomes a replica, because the holder may then go on with
 * another primary, and they end with the process. A shard drops the ties of the slots that it releases.
 * The lease still ends such a lock.
 */
public final class ConnectionLocks implements Chore {
    private static final long RETRY_NANOS = 10 * Clock.NANOS_PER_MILLI;

    /** Nothing reports a lock that expires or is overwritten. Checking two ties for each new one bounds the stale ones. */
    private static final int CHECKS_PER_TIE = 2;

    private static final Slice LOCK = Slice.of("LOCK");
    private static final Slice RELEASE = Slice.of("RELEASE");

    /** The token alone would not do: a lock that has come from another shard may have one that this shard has given too. */
    private record Grant(long token, Slice key) {}

    private record Tie(Grant grant, Holder holder) {}

    /** One connection's ties, in the order in which they are to be checked. */
    private final class Holder implements SessionState {
        final Session client;
        final Set<Grant> grants = new LinkedHashSet<>();

        Holder(Session client) {
            this.client = client;
        }

        @Override
        public void release() {
            if (!grants.isEmpty()) {
                departed.add(this);
                client.peer().requestTurn();
            }
        }

        /** A holder has nothing to say while it works, and closing it as idle would take its lock within the lease. */
        @Override
        public boolean excusesSilence() {
            return grants.stream().anyMatch(grant -> isWithinLease(requireNonNull(ties.get(grant))));
        }
    }

    private final Map<Grant, Tie> ties = new HashMap<>();

    /** The connections that have gone, and still have ties. */
    private final Set<Holder> departed = new LinkedHashSet<>();

    private final CommandTable table;
    private final Admission admission;
    private final Executor executor;
    private final Keyspace keyspace;
    private final Entry entry;
    private @Nullable Session releaser;

    public ConnectionLocks(CommandTable table, Admission admission, Executor executor) {
        this.table = table;
        this.admission = admission;
        this.executor = executor;
        keyspace = executor.keyspace();
        entry = keyspace.newEntry();
    }

    @Override
    public long run() {
        if (ties.isEmpty()) {
            return IDLE;
        }
        if (keyspace.rules().isReplica()) {
            List.copyOf(ties.keySet()).forEach(this::forget);
        }
        return departed.isEmpty() ? IDLE : releaseSome();
    }

    /**
     * Is told of each token before a client gets it. If the holder asks again on another connection, the first one loses
     * its tie: a client that has reconnected must not lose the lock when the server notices that the old connection is dead.
     */
    void noteGrant(Call call, Slice key, long token, boolean endsWithConnection) {
        if (ties.isEmpty() && !endsWithConnection) {
            return;
        }
        Session client = call.client();
        Holder holder = client.state(Holder.class);
        Grant grant = new Grant(token, key);
        Tie earlier = ties.get(grant);
        if (earlier != null && earlier.holder.equals(holder)) {
            return;
        }
        forget(grant);
        if (endsWithConnection) {
            tie(holder == null ? client.attach(new Holder(client)) : holder, key, token);
        }
    }

    /** Whether the grant's connection has gone, so that a new lease for it would not be kept. */
    boolean isAboutToRelease(Slice key, long token) {
        Tie tie = ties.get(new Grant(token, key));
        return tie != null && departed.contains(tie.holder);
    }

    void forget(Slice key, long token) {
        forget(new Grant(token, key));
    }

    /** For a shard that has released slots. Their locks have gone to another shard, and last until their leases end. */
    public void forgetAllIn(SlotSet released) {
        ties.keySet().stream()
                .filter(grant -> released.containsKey(grant.key))
                .toList()
                .forEach(this::forget);
    }

    private void forget(Grant grant) {
        Tie tie = ties.remove(grant);
        if (tie != null) {
            tie.holder.client.refund(tie.grant.key);
            tie.holder.grants.remove(grant);
            if (tie.holder.grants.isEmpty()) {
                departed.remove(tie.holder);
            }
        }
    }

    private void tie(Holder holder, Slice key, long token) {
        for (int i = 0; i < CHECKS_PER_TIE && !holder.grants.isEmpty(); i++) {
            Tie oldest = firstTieOf(holder);
            if (find(oldest) == null) {
                forget(oldest.grant);
            } else {
                holder.grants.remove(oldest.grant);
                holder.grants.add(oldest.grant);
            }
        }
        holder.client.charge(key);
        Grant grant = new Grant(token, key.copy());
        ties.put(grant, new Tie(grant, holder));
        holder.grants.add(grant);
    }

    private long releaseSome() {
        // A lock that is missing during a load may be yet to come.
        if (keyspace.rules().isLoading()) {
            return RETRY_NANOS;
        }
        executor.tick();
        admission.refresh();
        Budget budget = keyspace.clock().slice();
        do {
            Tie tie = firstTieOf(departed.iterator().next());
            if (!tryToRelease(tie)) {
                return RETRY_NANOS;
            }
            forget(tie.grant);
        } while (!departed.isEmpty() && !budget.isSpent());
        return departed.isEmpty() ? IDLE : AT_ONCE;
    }

    /** Returns whether the grant is gone. */
    private boolean tryToRelease(Tie tie) {
        Database database = find(tie);
        if (database == null) {
            return true;
        }
        try {
            Slice owner = ((StringValue) entry.value()).bytes().copy();
            Request request = Request.of(List.of(LOCK, RELEASE, tie.grant.key, owner));
            Command release = requireNonNull(table.findInStream(request));
            Session session = releaser();
            session.select(database);
            if (admission.admit(Origin.CLEAN_UP, session, release, request) == Verdict.RUN) {
                executor.run(session, release, request);
            }
        } catch (MemoryExhaustedException | OutOfMemoryError e) {
            return false;
        }
        return find(tie) == null;
    }

    private boolean isWithinLease(Tie tie) {
        return find(tie) != null && !entry.record().isExpiredAt(keyspace.clock().liveMs());
    }

    /** Returns the database that stores the grant, which SWAPDB may have changed, and binds the entry to its key. */
    private @Nullable Database find(Tie tie) {
        for (Database database : keyspace.databases()) {
            if (database.table().find(tie.grant.key, entry.record())
                    && entry.record().lockToken() == tie.grant.token) {
                entry.bind(database.table(), entry.record().ref());
                return database;
            }
        }
        return null;
    }

    private Tie firstTieOf(Holder holder) {
        return requireNonNull(ties.get(holder.grants.iterator().next()));
    }

    /** It is made on first use, since a session needs a database, and that needs the configuration. */
    private Session releaser() {
        if (releaser == null) {
            releaser = executor.newSession(Peer.NONE);
            // Nobody reads its replies, so none is built.
            releaser.replies().close();
        }
        return releaser;
    }
}
