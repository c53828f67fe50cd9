package dev.ebb.lab.drills.failures;

import java.time.Duration;

/** The requests by which an owner takes, renews and releases the drills' lock. */
public enum LockProtocol {
    /** Scripts around SET NX PX, with a counter for the fencing token. Any server runs them. */
    SCRIPTS,
    /** Ebb's LOCK. */
    LOCK_COMMAND;

    private static final String ACQUIRE =
            "if redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) then return redis.call('INCR', KEYS[2]) end";
    private static final String RENEW =
            "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('PEXPIRE', KEYS[1], ARGV[2]) end return 0";

    /** Its reply is the fencing token, or nil. */
    public String[] acquire(String key, String owner, Duration lease) {
        return this == SCRIPTS
                ? new String[] {"EVAL", ACQUIRE, "2", key, counterOf(key), owner, millis(lease)}
                : new String[] {"LOCK", "ACQUIRE", key, owner, millis(lease)};
    }

    /** Its reply is 1 if the lock was still the owner's. */
    public String[] renew(String key, String owner, Duration lease) {
        return this == SCRIPTS
                ? new String[] {"EVAL", RENEW, "1", key, owner, millis(lease)}
                : new String[] {"LOCK", "RENEW", key, owner, millis(lease)};
    }

    public String[] release(String key, String owner) {
        return this == SCRIPTS
                ? new String[] {"EVAL", Lock.RELEASE, "1", key, owner}
                : new String[] {"LOCK", "RELEASE", key, owner};
    }

    /** The key in which {@link #SCRIPTS} counts a lock's tokens. */
    static String counterOf(String key) {
        return key + ":token";
    }

    private static String millis(Duration lease) {
        return Long.toString(lease.toMillis());
    }
}
