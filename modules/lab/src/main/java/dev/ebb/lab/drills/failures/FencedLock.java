package dev.ebb.lab.drills.failures;

import dev.ebb.lab.history.Event;
import dev.ebb.lab.rig.Actor;
import dev.ebb.resp.Reply;
import java.time.Duration;

/**
 * A lock on one primary, with a fencing token.
 *
 * @param replicas how many must have the lock before the client takes it as its own
 */
record FencedLock(Actor actor, String key, LockProtocol protocol, Duration lease, int replicas) implements Lock {
    @Override
    public Actor.Answer acquire(String owner) {
        Actor.Answer answer = actor.ask(protocol.acquire(key, owner, lease));
        Actor.Answer grant = answer.reply() instanceof Reply.Nil ? answer : actor.confirm(answer, replicas);
        if (grant.outcome() == Event.Outcome.UNKNOWN) {
            // The server may have granted the lock, which this client will not use, so it is released.
            release(owner);
        }
        return grant;
    }

    @Override
    public void release(String owner) {
        actor.ask(protocol.release(key, owner));
    }
}
