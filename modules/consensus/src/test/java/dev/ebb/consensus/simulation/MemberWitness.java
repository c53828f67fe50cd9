package dev.ebb.consensus.simulation;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Restrictions;
import dev.ebb.consensus.Member;
import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.roles.Cut;
import dev.ebb.keyspace.ChangeListener;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.ExpiryPermissions;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.server.engine.Engine;
import dev.ebb.server.simulation.Data;
import dev.ebb.server.simulation.Orders;
import java.util.Map;
import java.util.NavigableMap;

/** Looks at one process after each of its turns: at when it begins to serve, and at the data that it holds. */
final class MemberWitness implements ChangeListener {
    /** Reading all the data is dear, and a difference lasts. So it is read at a term's first batch, and now and then. */
    private static final int SEQUENCES_PER_COMPARISON = 16;

    private final SimulatedGroup group;
    private final GroupMachine machine;
    private final Engine engine;
    private final Member member;
    private final ModelRaft raft;
    private final NavigableMap<Long, Long> committedAtStart;

    private boolean hasServed;
    private boolean hasJustLed;
    private int rebuilds;
    private int rebuildsWhenLeading;
    private long servedIndex = -1;
    private long comparedTerm;
    private long comparedSequence;

    MemberWitness(SimulatedGroup group, GroupMachine machine, Engine engine, Member member, ModelRaft raft) {
        this.group = group;
        this.machine = machine;
        this.engine = engine;
        this.member = member;
        this.raft = raft;
        committedAtStart = group.referee().commitIndexByTerm();
        engine.keyspace().listen(this);
    }

    int rebuilds() {
        return rebuilds;
    }

    void look() {
        if (!hasServed) {
            checkFirstService();
        }
        checkNothingOlderIsServed();
        watchRole();
        checkExtensions();
        Cut cut = member.cut();
        if (cut != null && cut.sequence() % SEQUENCES_PER_COMPARISON == 1) {
            compare(cut);
        }
    }

    /** Compares its data with that of whoever else has stood at the same place in the log. */
    void compare(Cut cut) {
        long term = member.view().isLeading()
                ? member.view().term()
                : cut.commit().join().term();
        if (term != comparedTerm || cut.sequence() != comparedSequence) {
            comparedTerm = term;
            comparedSequence = cut.sequence();
            group.sightIf(
                    group.referee().compare(machine, term, cut.sequence(), Data.of(engine.keyspace())),
                    GroupSighting.SAME_PLACE_COMPARED);
            group.sightIf(
                    Orders.check(machine, engine.keyspace(), GroupLoad.CHECKED_DATABASE, "", false),
                    GroupSighting.EXPIRED_ORDERS_ALL_FOUND);
        }
    }

    @Override
    public void changed(Database database, Slice key, KeyEvent event) {
        group.sightIf(event.equals(KeyEvent.EXPIRED), GroupSighting.EXPIRY);
        if (event.equals(KeyEvent.EVICTED)) {
            group.sight(GroupSighting.EVICTION);
            Referee.check(member.view().isLeading(), () -> "eviction: " + machine + " evicts, and does not lead");
        }
    }

    @Override
    public void flushing(Database database) {
        ExpiryPermissions rules = engine.keyspace().rules();
        if (hasServed && database.index() == 0 && rules.isReplica() && !rules.isApplying()) {
            rebuilds++;
        }
    }

    /** The leader that it meets may have been deposed, and then only what that one has committed can be asked for. */
    private void checkFirstService() {
        hasServed = serves();
        Map.Entry<Long, Long> due = committedAtStart.floorEntry(raft.firstLeadersTerm());
        Referee.check(
                !hasServed || due == null || member.view().appliedIndex() >= due.getValue(),
                () -> "catch-up: " + machine + " serves at " + member.view().appliedIndex() + ", though "
                        + due.getValue() + " had committed when it started");
    }

    /** A member that has lost its log, or builds its data again, has to catch up anew. */
    private void checkNothingOlderIsServed() {
        long applied = member.view().appliedIndex();
        Referee.check(
                applied >= servedIndex || !serves(),
                () -> "catch-up: " + machine + " serves at " + applied + ", and has served at " + servedIndex);
        if (member.view().isInStep()) {
            servedIndex = applied;
        }
    }

    /**
     * The model of an older release applies every entry. So this checks that the real one would have stopped first, and
     * that a group makes no extension while it may be counting on such a member.
     */
    private void checkExtensions() {
        if (engine.keyspace().extensions().held().isEmpty()) {
            return;
        }
        group.sight(GroupSighting.EXTENSION_HELD);
        Referee.check(
                !machine.isOlderRelease() || group.referee().hasCommittedFormat(LogEntry.STATE_FORMAT),
                () -> "extensions: one has reached " + machine + ", which runs an older release");
        Referee.check(
                !member.view().isInStep()
                        || member.view().isLeading()
                        || group.referee().hasCommittedFormat(LogEntry.EXTENDED_FORMAT),
                () -> "extensions: one has reached " + machine + " in an entry that an older release would apply");
    }

    private boolean serves() {
        engine.restrictions().refresh();
        return engine.restrictions().error(Restrictions.Kind.LOADING) == null;
    }

    private void watchRole() {
        if (member.view().isLeading()) {
            hasJustLed = true;
            rebuildsWhenLeading = rebuilds;
            group.sightIf(machine.isOlderRelease(), GroupSighting.OLDER_RELEASE_LED);
        } else if (hasJustLed && member.view().isInStep()) {
            hasJustLed = false;
            group.sight(
                    rebuilds > rebuildsWhenLeading
                            ? GroupSighting.FORMER_LEADER_REBUILT
                            : GroupSighting.FORMER_LEADER_KEPT_ITS_DATA);
        }
    }
}
