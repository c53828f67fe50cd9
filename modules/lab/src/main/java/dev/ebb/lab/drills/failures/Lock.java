package dev.ebb.lab.drills.failures;

import dev.ebb.lab.rig.Actor;

/** One client's way of taking the lock. */
public interface Lock {
    String KEY = "drill:lock";

    /** Deletes the lock only if it is still the caller's. */
    String RELEASE = "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0";

    default String key() {
        return KEY;
    }

    /** Tries once. If it is OK and not nil, the reply is the fencing token, or {@link Event#NONE} for a lock with none. */
    Actor.Answer acquire(String owner);

    void release(String owner);
}
