package dev.ebb.sharding.routing;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.commands.Command;
import dev.ebb.commands.Origin;
import dev.ebb.commands.Router;
import dev.ebb.commands.Session;
import dev.ebb.commands.Transaction;
import dev.ebb.commands.Verdict;
import dev.ebb.commands.Verdict.WaitUntil;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.commands.declaration.Group;
import dev.ebb.consensus.commands.GroupView;
import dev.ebb.resp.Request;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.directory.ShardView;
import dev.ebb.sharding.state.MovePhase;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.sharding.state.ShardState;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Serves a request, redirects it, or has it wait.
 *
 * <p>A leader serves a slot only if its current record and its settled one both own it. While the two differ, or a move
 * is at its last steps, or the group has no leader, requests wait: several clients pass {@code CLUSTERDOWN} on to the
 * application, so that comes only after three election time-outs. No client is ever told {@code ASK}.
 */
public final class SlotRouter implements Router {
    private static final int PATIENCE_IN_TIMEOUTS = 3;
    private static final long NOT_WAITING = Long.MAX_VALUE;

    private static final Verdict CROSS_SLOT =
            Verdict.Refuse.ofRoute("CROSSSLOT Keys in request don't hash to the same slot");
    private static final Verdict.Refuse NOT_SERVED = Verdict.Refuse.ofRoute("CLUSTERDOWN Hash slot not served");
    private static final Verdict DOWN = Verdict.Refuse.ofRoute("CLUSTERDOWN The cluster is down");
    private static final Verdict READ_ONLY =
            new Verdict.Refuse("READONLY You can't write against a read only replica.");
    private static final Verdict NOT_LOCAL =
            new Verdict.Refuse("ERR Script attempted to access a non local key in a cluster node");
    private static final Verdict CHANGING_HANDS =
            new Verdict.Refuse("ERR Script attempted to change all keys while slots are changing their owner");

    /**
     * All of this node's own state on which a verdict depends. When it changes, the waiting requests are judged again.
     */
    private record Conditions(
            boolean leads,
            @Nullable String leaderName,
            boolean isInStep,
            long currentRevision,
            long settledRevision,
            SlotSet held,
            SlotSet throttled) {}

    private final ShardContext context;
    private final ShardState state;
    private @Nullable Conditions conditions;

    /** The slots that this node serves as the leader. */
    private SlotSet served = SlotSet.NONE;

    /** The served slots that are not throttled, so that no write to them has to wait. */
    private SlotSet unhindered = SlotSet.NONE;

    /** The slots that are changing their owner. */
    private SlotSet changing = SlotSet.NONE;

    /**
     * Whether a script has written to a throttled slot that it did not declare. A running script cannot wait, and nothing
     * tells which will do so next. So all that may write then wait as long as the slot's other writers do.
     */
    private boolean throttlesScripts;

    private boolean isLeaderless = true;
    private long patienceEndsMs = NOT_WAITING;
    /**
     * Whether requests that cannot be routed still wait. After {@link #patienceEndsMs} they get CLUSTERDOWN instead.
     */
    private boolean isPatient = true;

    public SlotRouter(ShardContext context) {
        this.context = context;
        state = context.state();
    }

    /** Comes in every turn, after all that can change the role or the record. */
    public void refresh() {
        GroupView group = context.group();
        Conditions now = new Conditions(
                group.isLeading(),
                group.leaderName(),
                group.isInStep(),
                revisionOf(state.current()),
                revisionOf(state.settled()),
                state.held(),
                state.throttled());
        boolean hasChanged = !now.equals(conditions);
        if (hasChanged) {
            conditions = now;
            adopt(now);
        }
        if (isPatient && patienceEndsMs != NOT_WAITING && context.nowMs() >= patienceEndsMs) {
            isPatient = false;
            hasChanged = true;
        }
        if (hasChanged) {
            context.engine().postponements().wake(WaitUntil.ROUTES_CHANGE);
        }
    }

    @Override
    public boolean servesAtOnce(Command command, Request request) {
        int slot = RequestSlots.of(command, request);
        return slot >= 0 && unhindered.contains(slot);
    }

    @Override
    public int slotOf(Command command, Request request) {
        return RequestSlots.of(command, request);
    }

    @Override
    public Verdict judge(
            Origin origin,
            Session session,
            Command command,
            Request request,
            @Nullable Transaction transaction,
            Set<Flag> flags) {
        int slot = RequestSlots.of(command, request);
        boolean writesAnywhere = slot == RequestSlots.NONE && writesKeys(command);
        boolean hasChannels = command.shardChannels() != null;
        boolean mayChangeKeys = mayChangeKeys(command);
        boolean hasScript = command.group() == Group.SCRIPTING;
        if (transaction != null && !transaction.isDoomed()) {
            for (Request queued : transaction) {
                Command part = requireNonNull(context.engine().table().find(queued));
                int partSlot = RequestSlots.of(part, queued);
                writesAnywhere |= partSlot == RequestSlots.NONE && writesKeys(part);
                hasChannels |= part.shardChannels() != null;
                mayChangeKeys |= mayChangeKeys(part);
                hasScript |= part.group() == Group.SCRIPTING;
                slot = RequestSlots.combine(slot, partSlot);
            }
        }
        if (slot == RequestSlots.SEVERAL) {
            return origin.isScript() ? crossSlotInScript(command) : CROSS_SLOT;
        }
        if (writesAnywhere && origin != Origin.QUEUING && awaitsOutcome()) {
            return origin.isScript() ? CHANGING_HANDS : waitOrGiveUp();
        }
        boolean writes = flags.contains(Flag.WRITE) || (mayChangeKeys && flags.contains(Flag.MAY_REPLICATE));
        if (slot == RequestSlots.NONE || served.contains(slot)) {
            return writes ? throttle(origin, slot, hasScript) : Verdict.RUN;
        }
        // Redis starts a script with no shebang on a replica, and fails it with READONLY if it writes. A client that
        // tries any node during a failover would pass that error on, so here the script is redirected.
        boolean needsLeader = flags.contains(Flag.WRITE) || (writes && command.group() == Group.SCRIPTING);
        boolean suitsFollower = session.state(ReplicaReads.class) != null ? !needsLeader : hasChannels && !writes;
        if (suitsFollower && followsOwnerOf(slot)) {
            return Verdict.RUN;
        }
        return origin.isScript() ? refuseInScript(flags) : redirect(slot);
    }

    /** Judges a request that may write, and names either no slot or one that is served. */
    private Verdict throttle(Origin origin, int slot, boolean hasScript) {
        boolean isThrottled = slot != RequestSlots.NONE && !unhindered.contains(slot);
        if (origin.isScript()) {
            throttlesScripts |= isThrottled;
            return Verdict.RUN;
        }
        return isThrottled || (hasScript && throttlesScripts) ? WaitUntil.ROUTES_CHANGE : Verdict.RUN;
    }

    private static Verdict crossSlotInScript(Command command) {
        return new Verdict.Refuse("ERR Command '" + command.name()
                + "' in script attempted to access keys that don't hash to the same slot");
    }

    private Verdict refuseInScript(Set<Flag> flags) {
        return flags.contains(Flag.WRITE) && !context.group().isLeading() ? READ_ONLY : NOT_LOCAL;
    }

    /** The error for a client that was blocked on a slot which this shard has just released. */
    public String errorForReleased(int slot) {
        ShardView owner = context.directory().ownerOf(slot);
        return owner == null ? NOT_SERVED.error() : moved(slot, owner);
    }

    /**
     * Whether this shard has committed READY, and has yet to learn the move's outcome. A write with no keys, such as
     * FLUSHALL, waits meanwhile: the source may have released the slots already, so this may be their only copy.
     */
    private boolean awaitsOutcome() {
        ShardRecord current = state.current();
        return context.group().isLeading() && current != null && current.phase() == MovePhase.READY;
    }

    /** Whether the command writes to keys. FUNCTION LOAD and the like have the WRITE flag too, but change no key. */
    private static boolean writesKeys(Command command) {
        return command.has(Flag.WRITE) && command.group() != Group.SCRIPTING;
    }

    /** On a shard a published message stays out of the log, so a follower may send one. */
    private static boolean mayChangeKeys(Command command) {
        return command.has(Flag.MAY_REPLICATE) && command.group() != Group.PUBSUB;
    }

    private boolean followsOwnerOf(int slot) {
        ShardRecord current = state.current();
        ShardRecord settled = state.settled();
        return !context.group().isLeading()
                && !state.isRestored()
                && current != null
                && current.slots().contains(slot)
                && settled != null
                && settled.slots().contains(slot);
    }

    private Verdict redirect(int slot) {
        if (changing.contains(slot)) {
            return waitOrGiveUp();
        }
        ShardView owner = context.directory().ownerOf(slot);
        ShardRecord settled = state.settled();
        boolean isElsewhere = owner != null && settled != null && !owner.id().equals(settled.id());
        if (!isElsewhere && isLeaderless) {
            return waitOrGiveUp();
        }
        if (owner == null || (!isElsewhere && context.group().isLeading())) {
            return NOT_SERVED;
        }
        return Verdict.Refuse.ofRoute(moved(slot, owner));
    }

    private static String moved(int slot, ShardView owner) {
        return "MOVED " + slot + " " + owner.leader().name();
    }

    private Verdict waitOrGiveUp() {
        return isPatient ? WaitUntil.ROUTES_CHANGE : DOWN;
    }

    private void adopt(Conditions now) {
        ShardRecord current = state.current();
        ShardRecord settled = state.settled();
        served = SlotSet.NONE;
        changing = SlotSet.NONE;
        if (now.leads && current != null) {
            SlotSet committed = settled == null ? SlotSet.NONE : settled.slots();
            SlotSet awaited = current.phase() == MovePhase.READY ? current.incoming() : SlotSet.NONE;
            served = current.slots().within(committed).without(now.held);
            changing = current.slots().with(committed).with(awaited).without(served);
        }
        unhindered = served.without(now.throttled);
        throttlesScripts &= !now.throttled.isEmpty();
        // A node that has yet to read its log cannot tell whether its group has joined a cluster.
        isLeaderless = !now.leads && (now.leaderName == null || (settled == null && !now.isInStep));
        if (!isLeaderless && changing.isEmpty()) {
            patienceEndsMs = NOT_WAITING;
            isPatient = true;
        } else if (patienceEndsMs == NOT_WAITING) {
            patienceEndsMs =
                    context.nowMs() + PATIENCE_IN_TIMEOUTS * context.timeout().toMillis();
        }
    }

    private static long revisionOf(@Nullable ShardRecord record) {
        return record == null ? 0 : record.revision();
    }
}
