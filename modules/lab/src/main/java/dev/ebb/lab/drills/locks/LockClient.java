package dev.ebb.lab.drills.locks;

import dev.ebb.lab.drills.failures.Lock;
import dev.ebb.lab.drills.failures.LockProtocol;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.Recorder;
import dev.ebb.lab.rig.Actor;
import dev.ebb.lab.rig.Rig;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.OptionalLong;

/** A client of the lock. It records each try as a write, each lease as a lifetime, and its work as a hold. */
final class LockClient implements AutoCloseable {
    /** What the lock guards. */
    static final String RESOURCE = "drill:resource";

    private static final String WRITE_FENCED =
            "if tonumber(ARGV[1]) < tonumber(redis.call('GET', KEYS[1]) or 0) then return 0 end"
                    + " redis.call('SET', KEYS[1], ARGV[1]) return 1";

    /** Servers count in whole milliseconds, and keep a key until the end of its last millisecond. */
    private static final long ROUNDING_US = 2000;

    private final Actor actor;
    private final Recorder recorder;
    private LockProtocol protocol = LockProtocol.SCRIPTS;
    private Duration lease = Duration.ZERO;
    private long token = Event.NONE;
    private long askedUs;
    private long grantedUs;
    private long renewedUs;
    private long stalledUs;

    LockClient(Actor actor, Recorder recorder) {
        this.actor = actor;
        this.recorder = recorder;
    }

    boolean tryLock(Recipe recipe, Duration wantedLease) {
        long startUs = recorder.nowUs();
        OptionalLong grant = recipe.tryOn(actor, actor.name(), wantedLease);
        long endUs = recorder.nowUs();
        note(Event.Kind.WRITE, Lock.KEY, Event.NONE, startUs, endUs, grant.isPresent());
        if (grant.isPresent()) {
            protocol = recipe.protocol();
            lease = wantedLease;
            token = grant.getAsLong();
            askedUs = startUs;
            grantedUs = endUs;
            renewedUs = endUs;
        }
        return grant.isPresent();
    }

    void lock(Recipe recipe, Duration wantedLease) throws IOException {
        Rig.await(actor.name() + " to get the lock", () -> tryLock(recipe, wantedLease));
    }

    /** Starts the lease over, if the lock is still its own. */
    void renew() {
        if (actor.ask(protocol.renew(Lock.KEY, actor.name(), lease)).value() == 1) {
            renewedUs = recorder.nowUs();
        }
    }

    /** Writes its token to the resource. A fenced resource refuses a token that is lower than the one it holds. */
    void write(boolean isFenced) {
        String text = Long.toString(token);
        Actor.Answer answer =
                isFenced ? actor.ask("EVAL", WRITE_FENCED, "1", RESOURCE, text) : actor.ask("SET", RESOURCE, text);
        if (answer.reply().equals(Reply.integer(0))) {
            note(Event.Kind.WRITE, RESOURCE, token, answer.startUs(), answer.endUs(), false);
        } else {
            actor.note(answer, Event.Kind.WRITE, RESOURCE, token);
        }
    }

    /** Ends its work, as a careful client that stops by the earliest time at which its lease could end. */
    void stopWithinLease() {
        noteHold(Math.min(recorder.nowUs(), askedUs + lease.toMillis() * 1000 - ROUNDING_US));
    }

    /** Ends its work, as a careless client that went on working whether or not its lease had ended. */
    void stop() {
        noteHold(recorder.nowUs());
    }

    /** Deletes the lock if it is still its own. */
    void release() {
        noteLease(actor.ask(protocol.release(Lock.KEY, actor.name())).endUs());
    }

    /** Deletes the lock, whoever's it is. */
    void delete() {
        noteLease(actor.ask("DEL", Lock.KEY).endUs());
    }

    /** Stops work, and does nothing at all until its lease is over and it is woken. */
    void stall() {
        stopWithinLease();
        stalledUs = recorder.nowUs();
        Rig.pass(lease);
    }

    void wake() {
        recorder.addSince(stalledUs, actor.name(), Event.Kind.FAULT, "paused", Event.NONE);
    }

    /** Crashes without releasing the lock, which stays taken until its lease ends. */
    void die() {
        stopWithinLease();
        actor.close();
        recorder.addNow(actor.name(), Event.Kind.FAULT, "crashed", Event.NONE);
        noteLease(Long.MAX_VALUE);
    }

    @Override
    public void close() {
        actor.close();
    }

    private void noteHold(long endUs) {
        if (endUs > grantedUs) {
            note(Event.Kind.HOLD, Lock.KEY, token, grantedUs, endUs, true);
        }
    }

    private void noteLease(long releasedUs) {
        long endUs = Math.min(releasedUs, renewedUs + lease.toMillis() * 1000 + ROUNDING_US);
        note(Event.Kind.LIFETIME, Lock.KEY, Event.NONE, askedUs, endUs, true);
    }

    private void note(Event.Kind kind, String subject, long value, long startUs, long endUs, boolean isOk) {
        recorder.add(new Event(
                actor.name(), kind, subject, value, startUs, endUs, isOk ? Event.Outcome.OK : Event.Outcome.REFUSED));
    }
}
