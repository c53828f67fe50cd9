package dev.ebb.lab.drills.failures;

import dev.ebb.lab.history.Event;
import dev.ebb.lab.rig.Actor;
import dev.ebb.resp.Reply;
import java.time.Duration;

/**
 * SET NX PX on one primary, with a counter for the fencing token.
 *
 * @param replicas how many must have the lock before the client takes it as its own
 */
record FencedLock(Actor actor, Duration lease, int replicas) implements Lock {
    private static final String ACQUIRE =
            "if redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) then return redis.call('INCR', KEYS[2]) end";

    @Override
    public Actor.Answer acquire(String owner) {
        Actor.Answer answer =
                actor.ask("EVAL", ACQUIRE, "2", KEY, "drill:token", owner, Long.toString(lease.toMillis()));
        Actor.Answer grant = answer.reply() instanceof Reply.Nil ? answer : actor.confirm(answer, replicas);
        if (grant.outcome() == Event.Outcome.UNKNOWN) {
            // The server may have granted the lock, which this client will not use, so it is released.
            release(owner);
        }
        return grant;
    }

    @Override
    public void release(String owner) {
        actor.ask("EVAL", RELEASE, "1", KEY, owner);
    }
}
