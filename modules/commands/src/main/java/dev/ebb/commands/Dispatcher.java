package dev.ebb.commands;

import dev.ebb.commands.declaration.Flag;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.eviction.Evictor;
import dev.ebb.resp.Request;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of a client's request: it is refused, it waits, or it runs. */
public final class Dispatcher {
    private final Keyspace keyspace;
    private final CommandTable table;
    private final Executor executor;
    private final Evictor evictor;
    private final Restrictions restrictions = new Restrictions();
    private final List<Admission> admissions = new ArrayList<>();
    private final Pauses pauses;
    private boolean outOfMemory;

    public Dispatcher(CommandTable table, Executor executor, Evictor evictor) {
        this.table = table;
        this.executor = executor;
        this.evictor = evictor;
        keyspace = executor.keyspace();
        pauses = new Pauses(keyspace.rules());
    }

    public Restrictions restrictions() {
        return restrictions;
    }

    public Pauses pauses() {
        return pauses;
    }

    /** They are asked in the order that they were added. */
    public void add(Admission admission) {
        admissions.add(admission);
    }

    /** Whether the last request to be admitted found memory full, with nothing left to evict. */
    public boolean isOutOfMemory() {
        return outOfMemory;
    }

    /** Comes before each run of requests. */
    public void beginBatch() {
        executor.tick();
        restrictions.refresh();
    }

    /** Returns false, having done nothing, if the request has to be offered again in a later turn. */
    public boolean dispatch(Session session, @Nullable Command command, Request request) {
        if (command == null) {
            executor.reject(session, null, table.describeUnknown(request));
            return true;
        }
        String refusal = refusal(session, command, request);
        if (refusal != null) {
            executor.reject(session, command, refusal);
            return true;
        }
        if (isPaused(command) || waitsForSnapshot(session, command, request)) {
            return false;
        }
        executor.run(session, command, request);
        if (command.keys().isEmpty()) {
            restrictions.refresh();
        }
        return true;
    }

    /** Whether running the command now would make a running snapshot stall everyone. */
    boolean waitsForSnapshot(Session session, Command command, Request request) {
        if (!keyspace.isGuarded() || !command.has(Flag.WRITE)) {
            return false;
        }
        return keyspace.isCongested()
                || command.keysIn(request).anyMatch(key -> keyspace.mustWaitFor(session.database(), key));
    }

    private @Nullable String refusal(Session session, Command command, Request request) {
        if (!command.accepts(request.size())) {
            return Errors.wrongArity(command).reply();
        }
        for (int i = 0; i < admissions.size(); i++) {
            String refusal = admissions.get(i).refusal(session, command, request);
            if (refusal != null) {
                return refusal;
            }
        }
        String restriction = restrictions.refusal(command);
        if (restriction != null) {
            return restriction;
        }
        outOfMemory = !evictor.makeRoom();
        return outOfMemory && command.has(Flag.DENYOOM) ? Errors.OUT_OF_MEMORY : null;
    }

    private boolean isPaused(Command command) {
        return switch (pauses.scope()) {
            case NONE -> false;
            case WRITES -> command.has(Flag.WRITE) || command.has(Flag.MAY_REPLICATE);
            case ALL -> true;
        };
    }
}
