package dev.ebb.commands;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.commands.Origin.Check;
import dev.ebb.commands.Verdict.Refuse;
import dev.ebb.commands.Verdict.WaitUntil;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.commands.declaration.Group;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Scope;
import dev.ebb.keyspace.eviction.Evictor;
import dev.ebb.resp.Request;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The one place that decides whether a command may run. Clients, transactions, scripts, woken clients and the replayer
 * all ask here, so a check that is added holds for all of them, and an exemption is written down in {@link Origin}.
 *
 * <p>Refusals come before waits, so that a command does not wait only to be refused for what was already known. A
 * verdict is good for the moment only: whoever has waited asks again from the start.
 *
 * <p>Each check first tests whether its condition holds at all: a restriction, full memory, a pause, a snapshot. Only
 * then does it look into the request. A {@linkplain Command#isBrief brief} command cannot bring any such condition
 * about. So if none holds for one of them, the brief commands that follow it in its batch are {@linkplain #isCleared
 * cleared} together, and the features that are off cost them one comparison.
 */
public final class Admission {
    private static final Set<String> SUBSCRIBERS_COMMANDS = Set.of(
            "subscribe",
            "psubscribe",
            "ssubscribe",
            "unsubscribe",
            "punsubscribe",
            "sunsubscribe",
            "ping",
            "quit",
            "reset");

    /**
     * The flags that a transaction has if any of its commands has them. It has any other flag only if all its commands
     * do.
     */
    private static final Set<Flag> FLAGS_OF_ANY_COMMAND = Set.of(Flag.WRITE, Flag.DENYOOM, Flag.MAY_REPLICATE);

    private static final Verdict OUT_OF_MEMORY = new Refuse(Errors.OUT_OF_MEMORY);

    private final CommandTable table;
    private final Keyspace keyspace;
    private final Evictor evictor;
    private final Rights rights;
    private final Restrictions restrictions;
    private final Pauses pauses;
    private @Nullable Router router;
    private boolean outOfMemory;
    /** The session whose brief commands need no checks, until the next {@link #admit} or {@link #refresh}. */
    private @Nullable Session cleared;

    public Admission(
            CommandTable table,
            Keyspace keyspace,
            Evictor evictor,
            Rights rights,
            Restrictions restrictions,
            Pauses pauses) {
        this.table = table;
        this.keyspace = keyspace;
        this.evictor = evictor;
        this.rights = rights;
        this.restrictions = restrictions;
        this.pauses = pauses;
    }

    /** Makes this server a shard, which serves only some keys. */
    public void routeWith(Router newRouter) {
        router = newRouter;
    }

    /** Null unless this server is a shard. */
    public @Nullable Router router() {
        return router;
    }

    /** @param session for a script's command, the session of the script's caller */
    public Verdict admit(Origin origin, Session session, Command command, Request request) {
        return admit(origin, session, command, request, null);
    }

    /** @param transaction what the command will run, if it is an EXEC */
    Verdict admit(Origin origin, Session session, Command command, Request request, @Nullable Transaction transaction) {
        cleared = null;
        String error = misuse(origin, session, command, request);
        if (error == null && origin.undergoes(Check.RIGHTS)) {
            error = lackOfRights(origin, session, command, request);
        }
        if (error != null) {
            return new Refuse(error);
        }
        if (router != null && origin.undergoes(Check.ROUTE)) {
            Verdict verdict = router.judge(
                    origin, session, command, request, transaction, flagsOf(command, request, transaction));
            if (verdict != Verdict.RUN) {
                return verdict;
            }
        }
        if (restrictions.isAnyInForce() && origin.undergoes(Check.RESTRICTIONS)) {
            Verdict verdict = restrictions.judge(origin, flagsOf(command, request, transaction));
            if (verdict != Verdict.RUN) {
                return verdict;
            }
        }
        if (origin.undergoes(Check.MEMORY)
                && !makeRoom()
                && flagsOf(command, request, transaction).contains(Flag.DENYOOM)
                && !isExemptFromOom(origin, session, command, request)) {
            return OUT_OF_MEMORY;
        }
        if (pauses.isAnyInForce()
                && origin.undergoes(Check.PAUSES)
                && pauses.hold(flagsOf(command, request, transaction))) {
            return WaitUntil.PAUSE_ENDS;
        }
        if (keyspace.isGuarded()
                && origin.undergoes(Check.SNAPSHOT)
                && (transaction == null
                        ? outrunsSnapshot(session.database(), command, request)
                        : outrunsSnapshot(origin, session.database(), transaction))) {
            return WaitUntil.SNAPSHOT_ADVANCES;
        }
        if (origin == Origin.CLIENT && command.isBrief() && isUnhindered(session)) {
            cleared = session;
        }
        return Verdict.RUN;
    }

    /** Whether a client's request may skip admission, because it is brief and the last verdict cleared its session. */
    boolean isCleared(Session session, Command command, Request request) {
        return session.equals(cleared)
                && command.isBrief()
                && command.accepts(request.size())
                && (router == null || router.servesAtOnce(command, request));
    }

    /** Reads again which {@link Restrictions} are in force. */
    public void refresh() {
        cleared = null;
        restrictions.refresh();
    }

    /** Whether no check could refuse or delay a well-formed brief command. A check that is added belongs here too. */
    private boolean isUnhindered(Session session) {
        return !restrictions.isAnyInForce()
                && !pauses.isAnyInForce()
                && !keyspace.isGuarded()
                && evictor.limitBytes() == 0
                && !session.isOnlyListening()
                && session.state(Transaction.class) == null
                && rights.allowsAll(session);
    }

    /** The error for a request that is malformed or out of place, or null. */
    private static @Nullable String misuse(Origin origin, Session session, Command command, Request request) {
        if (!command.accepts(request.size())) {
            return origin.isScript()
                    ? "ERR Wrong number of args calling Redis command from script"
                    : Errors.wrongArity(command).reply();
        }
        if (origin.isScript()) {
            return command.has(Flag.NOSCRIPT) ? "ERR This Redis command is not allowed from script" : null;
        }
        if (origin == Origin.QUEUING && command.has(Flag.NO_MULTI)) {
            return "ERR Command not allowed inside a transaction";
        }
        if (session.isOnlyListening() && origin == Origin.CLIENT && !SUBSCRIBERS_COMMANDS.contains(command.name())) {
            return "ERR Can't execute '" + command.name()
                    + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context";
        }
        return null;
    }

    /** The error for a command that the user, or the script, is not entitled to, or null. */
    private @Nullable String lackOfRights(Origin origin, Session session, Command command, Request request) {
        String denial = rights.refusal(session, command, request);
        if (denial != null) {
            return origin.isScript()
                    ? "ERR ACL failure in script: " + denial.substring(denial.indexOf(' ') + 1)
                    : denial;
        }
        return origin == Origin.READ_ONLY_SCRIPT && (command.has(Flag.WRITE) || command.has(Flag.MAY_REPLICATE))
                ? "ERR Write commands are not allowed from read-only scripts."
                : null;
    }

    /** Nothing is evicted inside a unit, so a script's commands get the answer that was found before it started. */
    private boolean makeRoom() {
        if (!keyspace.effects().isInUnit()) {
            outOfMemory = !evictor.makeRoom();
        }
        return !outOfMemory;
    }

    /**
     * An exemption depends on the data that the command will meet. That is not known for a queued command, which runs
     * later, or for a script's, whose database may not be its caller's.
     */
    private boolean isExemptFromOom(Origin origin, Session session, Command command, Request request) {
        if (origin == Origin.QUEUING || origin.isScript()) {
            return false;
        }
        try (Scope scope = keyspace.openScope()) {
            return command.isExemptFromOom(session.database(), request);
        }
    }

    private Set<Flag> flagsOf(Command command, Request request, @Nullable Transaction transaction) {
        if (transaction == null) {
            return command.flagsFor(request);
        }
        Set<Flag> sum = EnumSet.copyOf(command.flagsFor(request));
        for (Request queued : transaction) {
            Set<Flag> flags = requireNonNull(table.find(queued)).flagsFor(queued);
            sum.removeIf(flag -> !FLAGS_OF_ANY_COMMAND.contains(flag) && !flags.contains(flag));
            FLAGS_OF_ANY_COMMAND.stream().filter(flags::contains).forEach(sum::add);
        }
        return sum;
    }

    private boolean outrunsSnapshot(Origin origin, Database first, Transaction transaction) {
        Database database = first;
        for (Request queued : transaction) {
            Command command = origin == Origin.REPLAY ? table.findInStream(queued) : table.find(queued);
            if (command == null || !command.accepts(queued.size())) {
                continue;
            }
            if (outrunsSnapshot(database, command, queued)) {
                return true;
            }
            long index = command.name().equals("select") ? Numbers.parseOrMin(queued.get(1)) : -1;
            if (index >= 0 && index < keyspace.databaseCount()) {
                database = keyspace.database((int) index);
            }
        }
        return false;
    }

    /** Whether the command could make the snapshot save a big value at once, or add to buffers that are full. */
    private boolean outrunsSnapshot(Database database, Command command, Request request) {
        Set<Flag> flags = command.flagsFor(request);
        // A published message enters the stream, but changes no key.
        boolean mayChangeKeys =
                flags.contains(Flag.WRITE) || (flags.contains(Flag.MAY_REPLICATE) && command.group() != Group.PUBSUB);
        if (!mayChangeKeys) {
            return false;
        }
        boolean waits = keyspace.isCongested();
        for (int i = 0; i < command.keys().size() && !waits; i++) {
            waits = namesPinnedKey(database, command.keys().get(i).place(), request);
        }
        return waits;
    }

    private boolean namesPinnedKey(Database database, Keys.Place place, Request request) {
        int last = place.lastIn(request);
        // Every write passes here during a snapshot, so this is a plain loop: a Java stream would allocate each time.
        for (int index = place.firstIn(request); index <= last; index += place.step()) {
            if (database.mustWaitForSnapshot(request.get(index))) {
                return true;
            }
        }
        return false;
    }
}
