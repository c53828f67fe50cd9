package dev.ebb.commands;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.settings.Syntaxes;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.commands.declaration.Group;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Scope;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.keyspace.expiry.Deadlines;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.resp.Request;
import dev.ebb.resp.RespWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs commands that have been admitted, and does the bookkeeping that no handler should have to remember.
 *
 * <p>Around each handler it opens a unit of the effect stream and a {@link Scope}, and reserves the memory that a write
 * is likely to need. Afterwards it puts the request in the stream if the handler changed data and stated no effect of
 * its own, and it counts and times the call. Calls nest: EXEC and scripts run their commands through this class too,
 * inside their own unit.
 *
 * <p>A write that runs out of memory halfway cannot be undone. Its keys' values are then written to the stream whole
 * ({@link Restatement}), so that every copy still agrees.
 */
public final class Executor {
    private static final Logger LOG = LoggerFactory.getLogger(Executor.class);
    private static final int WORD_FRAME_BYTES = 16;
    private static final int ELEMENT_INDEX_BYTES = 48;

    /** Room for a SELECT, a MULTI and an EXEC, and for a deadline having more digits than the TTL that it replaces. */
    private static final int EFFECT_SLACK_BYTES = 128;

    private static final long MEBIBYTE = 1 << 20;
    private static final long LONGEST_STRING_BYTES = 1024 * MEBIBYTE;
    /** How stale the wall clock may grow within a batch. */
    private static final long TICK_NANOS = 200_000;

    /** The most that a request and its reply may have together, for the command to count as brief. */
    private static final int BRIEF_BYTES = 2048;

    private final Keyspace keyspace;
    private final EffectStream effects;
    private final Clock clock;
    private final Deadlines deadlines;
    private final RuledCalls rules;
    private final Suspensions suspensions;
    private final BlockedKeys blockedKeys;
    private final Tally tally;
    private final CallTimer timer;
    private final Pushes pushes;
    private final Map<Long, Session> clients = new LinkedHashMap<>();
    private final CallHooks hooks;
    private RejectionListener rejections = (session, command, error) -> {};
    private final Directive<Long> maxStringBytes;
    private final List<Call> callsByDepth = new ArrayList<>();
    private final Deque<Runnable> afterwards = new ArrayDeque<>();
    private int depth;
    private boolean finishing;
    private boolean retrying;

    /** Set when the open unit no longer matches the data. No enclosing script or EXEC may then keep the server going. */
    private boolean streamIsWrong;

    private long lastSessionId;
    private long tickNanos;

    public Executor(Keyspace keyspace, CommandTable table, Directives directives, Statistics statistics) {
        this.keyspace = keyspace;
        effects = keyspace.effects();
        clock = keyspace.clock();
        pushes = new Pushes(keyspace.buffers());
        deadlines = new Deadlines(keyspace, directives);
        rules = new RuledCalls(keyspace, deadlines);
        hooks = new CallHooks(keyspace);
        suspensions = new Suspensions(clock, statistics);
        blockedKeys = new BlockedKeys(keyspace, statistics);
        tally = new Tally(table, directives, statistics);
        timer = new CallTimer(clock, tally);
        maxStringBytes = directives.declare(
                "proto-max-bulk-len",
                Syntaxes.size(MEBIBYTE, LONGEST_STRING_BYTES),
                512 * MEBIBYTE,
                "The longest argument that a client may send, and the longest string that a command may build.");
    }

    /** A session for the server's own use, which is not among the clients. */
    public Session newSession(Peer peer) {
        return new Session(0, peer, keyspace.database(0), clock.nowMs(), keyspace.buffers());
    }

    public Session newClient(Peer peer) {
        Session session = new Session(++lastSessionId, peer, keyspace.database(0), clock.liveMs(), keyspace.buffers());
        clients.put(session.id(), session);
        session.onClose(() -> clients.remove(session.id()));
        return session;
    }

    /** By id, oldest first. */
    public Map<Long, Session> clients() {
        return Collections.unmodifiableMap(clients);
    }

    /**
     * Each observer slows every command, so one that is seldom needed should be removed while it is not. It may hear
     * nothing of the commands that are running when it is added.
     */
    public void observe(CallObserver observer) {
        hooks.add(observer);
    }

    public void stopObserving(CallObserver observer) {
        hooks.remove(observer);
    }

    public void observeSlowCalls(SlowCallObserver observer) {
        timer.observe(observer);
    }

    /** Reads the clocks and the configuration, after a time in which no command ran. */
    public void tick() {
        hooks.refresh();
        timer.restart();
        timer.expectMore(false);
        tickWallClock();
    }

    /** Says whether more commands will follow at once, so that brief ones can be timed together. */
    public void expectMore(boolean isExpected) {
        timer.expectMore(isExpected);
    }

    private void tickWallClock() {
        tickNanos = timer.lastReadingNanos();
        // Other clients are served inside a slow script, for which the clock has to stand still.
        if (!effects.isInUnit()) {
            clock.tick();
        }
    }

    /** Runs a command as one unit of the stream, or as part of the unit that is open. */
    public void run(Session session, Command command, Request request) {
        runInUnit(session, command, request);
        if (!effects.isInUnit()) {
            finishUnit();
        }
    }

    private void runInUnit(Session session, Command command, Request request) {
        long offset = effects.offset();
        if (depth == 0) {
            pushes.beginReply(session);
        }
        effects.beginUnit();
        long changes = keyspace.changes();
        try {
            call(session, command, request);
        } catch (MemoryExhaustedException | OutOfMemoryError e) {
            // Memory ran out outside the handler, so the stream may lack a change that was made.
            if (keyspace.changes() != changes) {
                throw new IllegalStateException("no memory to record what " + command.name() + " has changed", e);
            }
            throw e;
        } finally {
            effects.endUnit();
            if (depth == 0) {
                pushes.endReply(session);
            }
        }
        if (!command.has(Flag.UNGATED)) {
            session.noteShowsData();
        }
        if (effects.offset() != offset) {
            session.noteWrite(effects.offset());
        }
    }

    /** Replies with an error in place of running the command. */
    public void reject(Session session, @Nullable Command command, String error) {
        long start = session.replies().size();
        session.replies().error(error);
        tally.countIfError(session.replies(), start);
        session.finishReply(start);
        if (command != null) {
            command.figures().countRejection();
            rejections.rejected(session, command, error);
        }
    }

    public void onRejection(RejectionListener listener) {
        rejections = listener;
    }

    /** The innermost command that is running. */
    public Optional<Call> running() {
        return depth == 0 ? Optional.empty() : Optional.of(callsByDepth.get(depth - 1));
    }

    /** Runs a task once the open unit is complete. */
    public void afterwards(Runnable task) {
        afterwards.add(task);
    }

    public long commandCount() {
        return tally.commandCount();
    }

    public Keyspace keyspace() {
        return keyspace;
    }

    public Suspensions suspensions() {
        return suspensions;
    }

    public Pushes pushes() {
        return pushes;
    }

    public BlockedKeys blockedKeys() {
        return blockedKeys;
    }

    /**
     * A chore that runs the {@link #afterwards} tasks which expiry or eviction has queued. No command may come to run
     * them.
     */
    public Chore finishing() {
        return () -> {
            if (!afterwards.isEmpty() && !effects.isInUnit()) {
                finishUnit();
            }
            return Chore.IDLE;
        };
    }

    /** Replay ignores {@code proto-max-bulk-len}: the server that wrote the stream may have had a higher one. */
    public long maxStringBytes() {
        return keyspace.rules().isApplying() ? LONGEST_STRING_BYTES : maxStringBytes.get();
    }

    /** The call that {@link #run} has just completed. It is good until the next one starts. */
    Call lastCall() {
        return callsByDepth.get(depth);
    }

    Deadlines deadlines() {
        return deadlines;
    }

    boolean isInScript() {
        return callsByDepth.subList(0, depth).stream()
                .anyMatch(call -> call.command().group() == Group.SCRIPTING);
    }

    Session outermostSession() {
        return callsByDepth.get(0).session();
    }

    boolean maySuspend() {
        return depth == 1 && !keyspace.rules().isApplying();
    }

    /**
     * Runs a blocked command again, and returns whether it has replied. It has been counted and observed already. The
     * caller then {@linkplain #finishUnit finishes the unit}.
     */
    boolean retry(Session session, Command command, Request request) {
        retrying = true;
        try {
            runInUnit(session, command, request);
            return !lastCall().blocks();
        } finally {
            retrying = false;
        }
    }

    void finishUnit() {
        if (finishing) {
            return;
        }
        if (!afterwards.isEmpty()) {
            runAfterwards();
        }
        if (timer.lastReadingNanos() - tickNanos > TICK_NANOS) {
            tickWallClock();
        }
    }

    private void runAfterwards() {
        finishing = true;
        try {
            while (!afterwards.isEmpty()) {
                afterwards.remove().run();
            }
        } finally {
            finishing = false;
        }
    }

    private void call(Session session, Command command, Request request) {
        if (depth == callsByDepth.size()) {
            callsByDepth.add(new Call(this, session, command, request));
        }
        Call call = callsByDepth.get(depth).begin(session, command, request);
        long replyStart = session.replies().size();
        long startNanos = timer.start(command);
        session.noteCommand(command);
        keyspace.stamps().setTouching(session.touchesKeys());
        if (hooks.hasAny()) {
            handleWithHooks(call, replyStart, startNanos);
        } else {
            handle(call, replyStart);
            count(call, replyStart, startNanos);
        }
        if (depth == 0) {
            // A subscription is confirmed by a push, which no reply mode holds back.
            boolean isPush = command.has(Flag.PUBSUB) && command.has(Flag.NOSCRIPT);
            session.finishReply(isPush ? session.replies().size() : replyStart);
        }
    }

    private boolean wasBrief(Call call, long replyStart) {
        return !keyspace.takeMayHaveBeenSlow()
                && call.command().isBrief()
                && call.request().maxEncodedBytes() + call.reply().size() - replyStart <= BRIEF_BYTES;
    }

    private void handleWithHooks(Call call, long replyStart, long startNanos) {
        if (hooks.movesKeys(call)) {
            handle(call, replyStart);
            timer.restart();
            return;
        }
        hooks.tellOfStart(call, retrying);
        if (rules.areInForce()) {
            try {
                handleUnderRules(call, replyStart);
                rules.afterEffects(call);
            } finally {
                rules.end();
            }
        } else {
            handle(call, replyStart);
        }
        count(call, replyStart, startNanos);
        hooks.tellOfEnd(call, retrying);
    }

    private void handle(Call call, long replyStart) {
        long changes = keyspace.changes();
        int earlierEffects = effects.unitEffects();
        depth++;
        try (Scope scope = keyspace.openScope(call.command().has(Flag.WRITE))) {
            runHandler(call, replyStart);
        } catch (RuntimeException | OutOfMemoryError e) {
            recover(call, replyStart, changes, earlierEffects, e);
        } finally {
            depth--;
        }
        stateUnstatedChanges(call, changes);
    }

    /** It is {@link #handle} with one more step in the command's scope. Sharing the code would cost a branch. */
    private void handleUnderRules(Call call, long replyStart) {
        long changes = keyspace.changes();
        int earlierEffects = effects.unitEffects();
        depth++;
        try (Scope scope = keyspace.openScope(call.command().has(Flag.WRITE))) {
            rules.beforeHandler(call);
            runHandler(call, replyStart);
        } catch (RuntimeException | OutOfMemoryError e) {
            recover(call, replyStart, changes, earlierEffects, e);
        } finally {
            depth--;
        }
        stateUnstatedChanges(call, changes);
    }

    private void runHandler(Call call, long replyStart) {
        if (call.command().has(Flag.WRITE)) {
            reserveMemoryFor(call);
        }
        boolean wasWhole = call.reply().isWhole();
        call.command().handle(call);
        if (!call.reply().isWhole() && wasWhole) {
            refuseReadThatDoesNotFit(call, replyStart);
        }
    }

    private void stateUnstatedChanges(Call call, long earlierChanges) {
        if (keyspace.changes() != earlierChanges && !call.statesEffects()) {
            call.effectAsGiven();
        }
    }

    /** Turns a handler's failure into an error reply, unless the server cannot go on. */
    private void recover(Call call, long replyStart, long earlierChanges, int earlierEffects, Throwable failure) {
        boolean hasChanged = keyspace.changes() != earlierChanges;
        if (failure instanceof CommandException error) {
            fail(call, replyStart, error);
        } else if (failure instanceof RuntimeException fault && !(fault instanceof MemoryExhaustedException)) {
            // After half a change nothing can be trusted. Short of that, one command's fault is no reason to stop.
            if (hasChanged || streamIsWrong) {
                throw fault;
            }
            LOG.error("An internal error in {}", call.command().name(), fault);
            fail(call, replyStart, Errors.of("internal error; the server's log has the cause"));
        } else {
            LOG.warn("No memory for {}: {}", call.command().name(), failure.getMessage());
            if (call.command().has(Flag.WRITE)) {
                effects.abandonLastEffect();
                if (hasChanged || (call.statesEffects() && effects.unitEffects() != earlierEffects)) {
                    restate(call);
                }
            }
            fail(call, replyStart, Errors.memoryExhausted());
        }
    }

    /** Counts and times a command that has run. A blocked one was counted and timed when it first ran. */
    private void count(Call call, long replyStart, long startNanos) {
        Command command = call.command();
        boolean failed = call.isRelayingError() || tally.countIfError(call.reply(), replyStart);
        if (retrying) {
            noteRetry(command, failed);
            return;
        }
        tally.countCall(command, failed);
        if (!wasBrief(call, replyStart) || !timer.addToRun(command, depth > 0)) {
            timer.stop(call, startNanos);
        }
    }

    private void noteRetry(Command command, boolean failed) {
        timer.restart();
        if (failed) {
            command.figures().countLateFailure();
        }
    }

    /** The most by which the room that is reserved for a request's effect exceeds the request's encoding. */
    static long effectSlackBytes(Request request) {
        return (long) WORD_FRAME_BYTES * request.size() + EFFECT_SLACK_BYTES;
    }

    /** Reserves what a write is likely to need, so that a shortage shows before anything has changed. */
    private void reserveMemoryFor(Call call) {
        long requestBytes = 0;
        long smallBytes = 0;
        for (int i = 0; i < call.size(); i++) {
            int length = call.word(i).length();
            requestBytes += length + WORD_FRAME_BYTES;
            smallBytes += Memory.isSmall(length) ? 2L * length + ELEMENT_INDEX_BYTES : 0;
        }
        effects.promise(requestBytes + EFFECT_SLACK_BYTES);
        if (call.command().has(Flag.DENYOOM)) {
            keyspace.memory().reserve(smallBytes);
        }
    }

    private void restate(Call call) {
        try {
            Restatement.ofKeys(call);
        } catch (MemoryExhaustedException | OutOfMemoryError e) {
            streamIsWrong = true;
            throw new IllegalStateException(
                    "no memory to record what " + call.command().name() + " has changed", e);
        }
    }

    /**
     * Turns a read whose reply has run out of memory into an error, which is safe because it has changed nothing. After
     * any other command the reply stays incomplete, and the client is disconnected.
     */
    private static void refuseReadThatDoesNotFit(Call call, long replyStart) {
        if (call.reply().state() == RespWriter.State.OUT_OF_MEMORY
                && call.command().has(Flag.READONLY)) {
            call.reply().recoverAt(replyStart);
            throw new MemoryExhaustedException("its reply does not fit");
        }
    }

    private static void fail(Call call, long replyStart, CommandException error) {
        call.reply().truncate(replyStart);
        call.reply().error(error.reply());
        call.noteFailure(error);
    }
}
