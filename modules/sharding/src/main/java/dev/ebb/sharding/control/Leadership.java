package dev.ebb.sharding.control;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.consensus.roles.Leader;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.sharding.backups.Restoration;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.moves.MoveSource;
import dev.ebb.sharding.moves.MoveTarget;
import dev.ebb.sharding.moves.Purge;
import dev.ebb.sharding.state.Tenure;
import dev.ebb.sharding.users.UserCopy;
import dev.ebb.sharding.users.UserKeeper;

/** All that a shard's leader does beside serving clients. It lasts for one term. */
public final class Leadership {
    /** How soon a step that has found no memory is tried again. */
    private static final long RETRY_NANOS = 10 * Clock.NANOS_PER_MILLI;

    private final ShardContext context;
    private final Tenure tenure;
    private final MoveSource source;
    private final MoveTarget target;
    private final Purge purge;
    private final Announcer announcer;
    private final Coordinator coordinator;
    private final UserKeeper userKeeper;
    private final UserCopy userCopy;
    private final Enrolment enrolment;
    private final MapChanges mapChanges;
    private final Restoration restoration;

    public Leadership(ShardContext context, Leader leader, Replayer replayer) {
        this.context = context;
        tenure = new Tenure(leader, context.state());
        source = new MoveSource(context, tenure);
        target = new MoveTarget(context, tenure, replayer);
        purge = new Purge(context, tenure, replayer);
        announcer = new Announcer(context, tenure, source);
        coordinator = new Coordinator(context, tenure);
        userKeeper = new UserKeeper(context, tenure);
        userCopy = new UserCopy(context, tenure);
        enrolment = new Enrolment(context, tenure, replayer, userCopy);
        mapChanges = new MapChanges(context, tenure, coordinator);
        restoration = new Restoration(context, tenure);
    }

    public Tenure tenure() {
        return tenure;
    }

    public MoveSource source() {
        return source;
    }

    public MoveTarget target() {
        return target;
    }

    public Announcer announcer() {
        return announcer;
    }

    public Coordinator coordinator() {
        return coordinator;
    }

    public UserKeeper userKeeper() {
        return userKeeper;
    }

    public UserCopy userCopy() {
        return userCopy;
    }

    public Enrolment enrolment() {
        return enrolment;
    }

    public MapChanges mapChanges() {
        return mapChanges;
    }

    public Restoration restoration() {
        return restoration;
    }

    /** Returns the nanoseconds until it wants another turn. */
    public long advance() {
        source.giveWayToShutdown();
        if (context.state().current() == null || context.pausesAll()) {
            return Chore.IDLE;
        }
        userCopy.advance();
        if (context.state().isRestored()) {
            restoration.advance();
            return Chore.IDLE;
        }
        try {
            source.advance();
            boolean isImporting = target.advance();
            boolean isPurging = purge.advance();
            long waitNanos = coordinator.advance();
            return isImporting || isPurging ? Chore.AT_ONCE : waitNanos;
        } catch (MemoryExhaustedException e) {
            // A step logs its change of the record before it acts on it, so a step that has run out of memory can
            // safely be repeated.
            return RETRY_NANOS;
        }
    }

    public void end() {
        tenure.end();
        userCopy.close();
        context.tally().forgetHold();
        source.close();
        target.close();
    }
}
