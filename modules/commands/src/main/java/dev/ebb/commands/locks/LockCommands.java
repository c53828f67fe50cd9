package dev.ebb.commands.locks;

import static dev.ebb.commands.declaration.Flag.BLOCKING;
import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.DELETE;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.RW;
import static dev.ebb.commands.declaration.KeyUse.UPDATE;
import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.commands.BlockedKeys;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import dev.ebb.commands.TokenNotes;
import dev.ebb.commands.Wait;
import dev.ebb.commands.declaration.Group;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.commands.strings.PutCommands;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.FencingTokens;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.resp.Request;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Locks. A lock is a string key that holds its owner and has a fencing token, and its lease is the key's deadline. A string
 * that another command has stored keeps the name taken, but is nobody's lock.
 *
 * <p>The effects are SET, PEXPIREAT and DEL, which any copy can apply, and a {@linkplain TokenNotes note} of each token.
 */
public final class LockCommands {
    private static final int KEY = 2;
    private static final int OWNER = 3;
    private static final int LEASE = 4;

    /** @param waitMs 0 is for ever, and {@link #NO_WAIT} not at all */
    private record AcquireOptions(long waitMs, boolean endsWithConnection) {
        static final long NO_WAIT = -1;

        static AcquireOptions of(Call call) {
            long waitMs = NO_WAIT;
            boolean endsWithConnection = false;
            int index = LEASE + 1;
            while (index < call.size()) {
                switch (call.keyword(index++)) {
                    case "wait" -> waitMs = Wait.timeoutFromMillis(call, index++);
                    case "connection" -> endsWithConnection = true;
                    default -> throw Errors.syntax();
                }
            }
            return new AcquireOptions(waitMs, endsWithConnection);
        }

        boolean waits() {
            return waitMs != NO_WAIT;
        }
    }

    private final BlockedKeys blockedKeys;
    private final ConnectionLocks connectionLocks;

    public LockCommands(BlockedKeys blockedKeys, ConnectionLocks connectionLocks) {
        this.blockedKeys = blockedKeys;
        this.connectionLocks = connectionLocks;
    }

    /** The table must have ECHO already. */
    public void addTo(CommandTable table) {
        table.add(Group.STRING, all());
        table.wrap("echo", TokenNotes::appliedBy);
    }

    private List<Command.Declaration> all() {
        return List.of(
                Command.of("LOCK|ACQUIRE key owner lease-ms [WAIT ms] [CONNECTION]")
                        .summary(
                                "Takes a lock for a lease, perhaps after waiting in line, and returns its fencing token.")
                        .flags(WRITE, DENYOOM, BLOCKING, FAST)
                        .oomExemption(LockCommands::isFromHolder)
                        .keys(Keys.at(KEY, RW, ACCESS, UPDATE))
                        .handler(committed(this::acquire)),
                Command.of("LOCK|RENEW key owner lease-ms")
                        .summary("Starts a new lease, if the lock is still the owner's.")
                        .flags(WRITE, FAST)
                        .keys(Keys.at(KEY, RW, UPDATE))
                        .handler(committed(this::renew)),
                Command.of("LOCK|RELEASE key owner")
                        .summary("Frees a lock, if it is still the owner's.")
                        .flags(WRITE, FAST)
                        .keys(Keys.at(KEY, RW, DELETE))
                        .handler(committed(this::release)),
                Command.of("LOCK|INFO key")
                        .summary("Returns a lock's owner, its token, the milliseconds left and the number of waiters.")
                        .flags(READONLY, FAST)
                        .keys(Keys.at(KEY, RO, ACCESS))
                        .handler(committed(this::info)));
    }

    /** What a client is told of a lock has to outlast a failover, whatever {@code consensus-acknowledge} says. */
    private static Consumer<Call> committed(Consumer<Call> handler) {
        return call -> {
            call.client().requireCommit();
            handler.accept(call);
        };
    }

    private void acquire(Call call) {
        long leaseEndMs = leaseEndMs(call);
        AcquireOptions options = AcquireOptions.of(call);
        StringValue held = editOnPrimary(call);
        if (held != null && isOwnLock(call.request(), held)) {
            grantAgain(call, held, leaseEndMs, options);
        } else if (held == null && isFirstInLine(call) && !hasLeftTheWait(call, options)) {
            grant(call, leaseEndMs, options);
        } else if (options.waits()) {
            call.block(Wait.forLock(call.word(KEY), OWNER, options.waitMs));
        } else {
            call.reply().nil();
        }
    }

    /** A waiter is woken only in its turn. A newcomer can find the name free before that, as inside a transaction. */
    private boolean isFirstInLine(Call call) {
        return call.session().suspension() != null || countWaiters(call) == 0;
    }

    /** A request that a pause has held back may run after its client has hung up. It is passed over like any such waiter. */
    private static boolean hasLeftTheWait(Call call, AcquireOptions options) {
        return options.waits() && call.maySuspend() && call.session().peer().isLeaving();
    }

    private void grant(Call call, long leaseEndMs, AcquireOptions options) {
        FencingTokens tokens = call.keyspace().fencingTokens();
        if (tokens.isExhausted()) {
            throw Errors.of("the fencing tokens have reached 2^53, so no more locks can be granted");
        }
        TokenNotes.reserve(call, call.word(KEY));
        long token = tokens.next(call.nowMs());
        connectionLocks.noteGrant(call, call.word(KEY), token, options.endsWithConnection);
        PutCommands.store(call, call.word(KEY), call.word(OWNER), leaseEndMs, PutCommands.SET);
        Value lock = requireNonNull(call.database().inspect(call.word(KEY)));
        try {
            call.database().lock(lock, token);
        } catch (MemoryExhaustedException e) {
            // A plain string would keep the name taken for a whole lease, with nobody to release it.
            call.database().delete(lock, KeyEvent.DEL);
            throw e;
        }
        TokenNotes.state(call, lock);
        call.reply().integer(token);
    }

    /** The caller counts its lease from this request, so the lease grows to cover that. A late duplicate never cuts it. */
    private void grantAgain(Call call, StringValue lock, long leaseEndMs, AcquireOptions options) {
        connectionLocks.noteGrant(call, call.word(KEY), lock.lockToken(), options.endsWithConnection);
        if (lock.hasDeadline() && lock.deadlineMs() < leaseEndMs) {
            call.expireAt(lock, leaseEndMs);
        }
        call.reply().integer(lock.lockToken());
    }

    private void renew(Call call) {
        long leaseEndMs = leaseEndMs(call);
        StringValue lock = ownLock(call);
        if (lock == null || connectionLocks.isAboutToRelease(call.word(KEY), lock.lockToken())) {
            call.reply().flag(false);
            return;
        }
        call.expireAt(lock, leaseEndMs);
        call.reply().flag(true);
    }

    private void release(Call call) {
        StringValue lock = ownLock(call);
        if (lock != null) {
            long token = lock.lockToken();
            call.delete(lock);
            connectionLocks.forget(call.word(KEY), token);
        }
        call.reply().flag(lock != null);
    }

    private void info(Call call) {
        StringValue lock = call.find(KEY, StringValue.TYPE);
        if (lock == null || !lock.isLock()) {
            call.reply().nil();
            return;
        }
        call.reply().array(4);
        lock.writeTo(call.reply());
        call.reply().integer(lock.lockToken());
        call.reply().integer(lock.hasDeadline() ? Math.max(0, lock.deadlineMs() - call.nowMs()) : -1);
        call.reply().integer(countWaiters(call));
    }

    private int countWaiters(Call call) {
        return blockedKeys.countLockWaiters(call.database(), call.word(KEY));
    }

    /** It does not use {@link Call#deadline}, which would add jitter. */
    private static long leaseEndMs(Call call) {
        long leaseMs = call.integer(LEASE);
        if (leaseMs <= 0 || leaseMs > Long.MAX_VALUE - call.nowMs()) {
            throw Errors.invalidExpireTime(call.command());
        }
        return call.nowMs() + leaseMs;
    }

    private static @Nullable StringValue ownLock(Call call) {
        StringValue held = editOnPrimary(call);
        return held != null && isOwnLock(call.request(), held) ? held : null;
    }

    private static boolean isFromHolder(Database database, Request request) {
        return database.inspect(request.get(KEY)) instanceof StringValue held && isOwnLock(request, held);
    }

    private static boolean isOwnLock(Request request, StringValue held) {
        return held.isLock() && held.bytes().equals(request.get(OWNER));
    }

    /** Even a writable replica refuses, since its primary would grant the same lock to someone else. */
    private static @Nullable StringValue editOnPrimary(Call call) {
        if (call.keyspace().rules().isReplica()) {
            throw new CommandException("READONLY Only a primary grants, renews and releases locks.");
        }
        return call.edit(KEY, StringValue.TYPE, KeyEvent.EXPIRE);
    }
}
