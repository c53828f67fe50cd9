package dev.ebb.lab.drills.locks;

import dev.ebb.lab.drills.failures.Lock;
import dev.ebb.lab.drills.failures.LockProtocol;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.rig.Actor;
import dev.ebb.resp.Reply;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;

/** The commands that take a lock. */
enum Recipe {
    /** SETNX, from a client that dies before the EXPIRE that was to follow. */
    SETNX_ALONE,
    SETNX_THEN_EXPIRE,
    /** The EXPIRE runs whether or not the SETNX has won. */
    MULTI_SETNX_EXPIRE,
    SET_NX_PX,
    /** SET NX PX, in one transaction with the INCR that gives its fencing token. */
    FENCED,
    /** Ebb's LOCK ACQUIRE. */
    LOCK;

    /** How its holder renews and releases. */
    LockProtocol protocol() {
        return this == LOCK ? LockProtocol.LOCK_COMMAND : LockProtocol.SCRIPTS;
    }

    /** Returns the fencing token or {@link Event#NONE}, or empty if the lock is taken. */
    OptionalLong tryOn(Actor actor, String owner, Duration lease) {
        String leaseMs = Long.toString(lease.toMillis());
        String[] setnx = {"SETNX", Lock.KEY, owner};
        String[] expire = {"PEXPIRE", Lock.KEY, leaseMs};
        String[] set = {"SET", Lock.KEY, owner, "NX", "PX", leaseMs};
        return switch (this) {
            case SETNX_ALONE -> grantIf(actor.ask(setnx).value() == 1, Event.NONE);
            case SETNX_THEN_EXPIRE ->
                grantIf(actor.ask(setnx).value() == 1 && actor.ask(expire).isOk(), Event.NONE);
            case MULTI_SETNX_EXPIRE ->
                grantIf(transact(actor, setnx, expire).get(0).equals(Reply.integer(1)), Event.NONE);
            case SET_NX_PX -> grantIf(actor.ask(set).reply().equals(Reply.ok()), Event.NONE);
            case LOCK -> {
                long token =
                        actor.ask(protocol().acquire(Lock.KEY, owner, lease)).value();
                yield grantIf(token != Event.NONE, token);
            }
            case FENCED -> {
                List<Reply> replies = transact(actor, set, new String[] {"INCR", "drill:token"});
                yield replies.get(0).equals(Reply.ok())
                        ? OptionalLong.of(replies.get(1).number())
                        : OptionalLong.empty();
            }
        };
    }

    private static OptionalLong grantIf(boolean won, long token) {
        return won ? OptionalLong.of(token) : OptionalLong.empty();
    }

    /** Runs the two commands in a transaction. If that fails, both replies are nil. */
    private static List<Reply> transact(Actor actor, String[] first, String[] second) {
        actor.ask("MULTI");
        actor.ask(first);
        actor.ask(second);
        Actor.Answer exec = actor.ask("EXEC");
        return exec.isOk() ? exec.reply().items() : List.of(Reply.nil(), Reply.nil());
    }
}
