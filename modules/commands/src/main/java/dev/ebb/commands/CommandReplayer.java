package dev.ebb.commands;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.stats.Statistics;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.effects.DecodedStrings;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.resp.Request;
import org.jspecify.annotations.Nullable;

/**
 * Applies the stream through the ordinary handlers. The AOF, replicas, Raft followers and the file tools all use it, so
 * they cannot come to different data. {@link Admission} may make it wait for a snapshot, but never refuses it.
 * Only {@link LoggedSets} go round their handler.
 */
public final class CommandReplayer implements Replayer {
    private final CommandTable table;
    private final Admission admission;
    private final Executor executor;
    private final Wakeups wakeups;
    private final Keyspace keyspace;
    private final Session session;
    private final ReplayFailures failures = new ReplayFailures();
    private final LoggedSets loggedSets;
    private @Nullable Transaction transaction;

    /**
     * Whether {@link LoggedSets} has applied commands since the clocks were last read. The clocks are then read again,
     * so that the next command is not charged for those.
     */
    private boolean hasUntimedCommands;

    public CommandReplayer(
            CommandTable table, Admission admission, Executor executor, Wakeups wakeups, Statistics statistics) {
        this.table = table;
        this.admission = admission;
        this.executor = executor;
        this.wakeups = wakeups;
        keyspace = executor.keyspace();
        loggedSets = new LoggedSets(keyspace, table, statistics);
        session = executor.newSession(Peer.NONE);
        // Nobody reads its replies, so none is built.
        session.replies().close();
    }

    @Override
    public ReplayResult apply(Request request) {
        if (request.size() == 0) {
            return transaction == null ? ReplayResult.APPLIED : ReplayResult.HELD;
        }
        if (transaction == null && loggedSets.apply(session.database(), request)) {
            hasUntimedCommands = true;
            return ReplayResult.APPLIED;
        }
        return applyThroughHandler(request);
    }

    @Override
    public int applySets(DecodedStrings sets) {
        int applied = transaction == null ? loggedSets.applyAll(session.database(), sets) : 0;
        hasUntimedCommands |= applied > 0;
        return applied;
    }

    private ReplayResult applyThroughHandler(Request request) {
        if (hasUntimedCommands) {
            beginBatch();
        }
        if (request.get(0).is("multi")) {
            dropTransaction();
            // These changes have been made elsewhere already, so the limit on buffers must not refuse them.
            transaction = new Transaction(new ByteChain(keyspace.buffers(), Purpose.EFFECTS));
            return ReplayResult.HELD;
        }
        Command command = table.findInStream(request);
        if (transaction != null && !request.get(0).is("exec")) {
            return transaction.queue(command, request) ? ReplayResult.HELD : ReplayResult.OUT_OF_MEMORY;
        }
        if (transaction != null && transaction.isDoomed()) {
            dropTransaction();
            return ReplayResult.OUT_OF_MEMORY;
        }
        if (command != null
                && admission.admit(Origin.REPLAY, session, command, request, transaction)
                        instanceof Verdict.WaitUntil) {
            return ReplayResult.MUST_WAIT;
        }
        applyUnit(command, request);
        return failures.take();
    }

    @Override
    public void beginBatch() {
        hasUntimedCommands = false;
        executor.tick();
        executor.expectMore(true);
    }

    @Override
    public boolean isInTransaction() {
        return transaction != null;
    }

    @Override
    public int database() {
        return session.database().index();
    }

    @Override
    public void reset(int database) {
        dropTransaction();
        // A unit that ended in an exception has left its failures, which must not count against the next.
        failures.take();
        session.select(keyspace.database(database));
    }

    private void dropTransaction() {
        if (transaction != null) {
            transaction.release();
            transaction = null;
        }
    }

    /** Runs the open transaction if there is one, and else the request. */
    private void applyUnit(@Nullable Command command, Request request) {
        boolean wasApplying = keyspace.rules().isApplying();
        keyspace.rules().setApplying(true);
        keyspace.effects().beginReplayedUnit();
        try {
            if (transaction == null) {
                run(command, request);
            } else {
                transaction.run(queued -> run(table.findInStream(queued), queued));
            }
        } finally {
            transaction = null;
            keyspace.effects().endUnit();
            keyspace.rules().setApplying(wasApplying);
        }
        executor.finishUnit();
        wakeups.serveReady();
    }

    private void run(@Nullable Command command, Request request) {
        // A later effect may rest on the failed one: a DEL would drop an expired key whose stream entry is missing.
        if (failures.hasRunOutOfMemory()) {
            return;
        }
        if (command == null) {
            failures.addUnknownCommand(table, request);
        } else if (!command.accepts(request.size())) {
            failures.addWrongArity(command, request);
        } else {
            executor.run(session, command, request);
            CommandException error = executor.lastCall().failure();
            if (error != null) {
                failures.addError(executor.lastCall(), error);
            }
        }
    }
}
