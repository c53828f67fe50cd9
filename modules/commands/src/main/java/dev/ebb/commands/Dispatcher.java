package dev.ebb.commands;

import dev.ebb.commands.declaration.Flag;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.eviction.Evictor;
import dev.ebb.resp.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides what becomes of a client's request: it is refused, it waits, it is queued, or it runs. */
public final class Dispatcher {
    private static final Set<String> LISTENERS_COMMANDS = Set.of(
            "subscribe",
            "psubscribe",
            "ssubscribe",
            "unsubscribe",
            "punsubscribe",
            "sunsubscribe",
            "ping",
            "quit",
            "reset");

    private final Keyspace keyspace;
    private final CommandTable table;
    private final Executor executor;
    private final Evictor evictor;
    private final Restrictions restrictions = new Restrictions();
    private final List<Admission> admissions = new ArrayList<>();
    private final Pauses pauses;
    private Consumer<Session> execRefused = session -> {};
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

    /** Sets what ends a session's transaction when its EXEC is refused. */
    public void onExecRefused(Consumer<Session> discard) {
        execRefused = discard;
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
            refuse(session, null, table.describeUnknown(request));
            return true;
        }
        Transaction transaction = session.state(Transaction.class);
        boolean queues = transaction != null && !command.has(Flag.UNQUEUED);
        List<Transaction.Step> steps = transaction != null && isExec(command) ? transaction.steps() : List.of();
        String refusal = clientRefusal(session, command, request, queues);
        if (refusal == null) {
            refusal = serverRefusal(command, steps);
        }
        if (refusal != null) {
            refuse(session, command, refusal);
            return true;
        }
        if (mustWait(session, command, request) || anyMustWait(session, steps)) {
            return false;
        }
        if (transaction != null && queues) {
            transaction.queue(command, request);
            int replyStart = session.replies().size();
            session.replies().status("QUEUED");
            session.finishReply(replyStart);
            return true;
        }
        executor.run(session, command, request);
        if (command.keys().isEmpty()) {
            restrictions.refresh();
        }
        return true;
    }

    /** The error of the first admission that refuses the request, or null. */
    public @Nullable String admissionRefusal(Session session, Command command, Request request) {
        for (int i = 0; i < admissions.size(); i++) {
            String refusal = admissions.get(i).refusal(session, command, request);
            if (refusal != null) {
                return refusal;
            }
        }
        return null;
    }

    /** Whether running the command now would make a running snapshot stall everyone. */
    boolean waitsForSnapshot(Database database, Command command, Request request) {
        if (!keyspace.isGuarded() || !command.has(Flag.WRITE)) {
            return false;
        }
        return keyspace.isCongested() || command.keysIn(request).anyMatch(key -> keyspace.mustWaitFor(database, key));
    }

    private void refuse(Session session, @Nullable Command command, String error) {
        if (command != null && isExec(command)) {
            execRefused.accept(session);
            String cause = error.startsWith("ERR ") ? error.substring("ERR ".length()) : error;
            executor.reject(session, command, "EXECABORT Transaction discarded because of: " + cause);
        } else {
            executor.reject(session, command, error);
        }
        session.states().forEach(SessionState::commandRefused);
    }

    /** What is wrong with the request, or with this client making it now. */
    private @Nullable String clientRefusal(Session session, Command command, Request request, boolean queues) {
        if (!command.accepts(request.size())) {
            return Errors.wrongArity(command).reply();
        }
        if (queues && command.has(Flag.NO_MULTI)) {
            return "ERR Command not allowed inside a transaction";
        }
        if (session.isOnlyListening() && !LISTENERS_COMMANDS.contains(command.name())) {
            return "ERR Can't execute '" + command.name()
                    + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context";
        }
        return admissionRefusal(session, command, request);
    }

    /** What keeps the server from running the command and, for EXEC, its steps. It evicts, once for them all. */
    private @Nullable String serverRefusal(Command command, List<Transaction.Step> steps) {
        String restriction = restrictions.refusal(command);
        boolean grows = command.has(Flag.DENYOOM);
        for (int i = 0; i < steps.size() && restriction == null; i++) {
            restriction = restrictions.refusal(steps.get(i).command());
            grows |= steps.get(i).command().has(Flag.DENYOOM);
        }
        if (restriction != null) {
            return restriction;
        }
        // Nothing is evicted for the few commands that are served inside a slow script.
        if (!keyspace.effects().isInUnit()) {
            outOfMemory = !evictor.makeRoom();
        }
        return outOfMemory && grows ? Errors.OUT_OF_MEMORY : null;
    }

    private boolean anyMustWait(Session session, List<Transaction.Step> steps) {
        for (int i = 0; i < steps.size(); i++) {
            if (mustWait(session, steps.get(i).command(), steps.get(i).request())) {
                return true;
            }
        }
        return false;
    }

    private boolean mustWait(Session session, Command command, Request request) {
        return isPaused(command) || waitsForSnapshot(session.database(), command, request);
    }

    private static boolean isExec(Command command) {
        return command.name().equals("exec");
    }

    private boolean isPaused(Command command) {
        return switch (pauses.scope()) {
            case NONE -> false;
            case WRITES -> command.has(Flag.WRITE) || command.has(Flag.MAY_REPLICATE);
            case ALL -> true;
        };
    }
}
