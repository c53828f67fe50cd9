package dev.ebb.base.time;

/** Work that the keyspace's thread does between clients. It is offered every turn, so doing nothing must be cheap. */
public interface Chore {
    /** More is waiting: the loop should not sleep. */
    long AT_ONCE = 0;

    /** Nothing is due until something else happens. */
    long IDLE = Long.MAX_VALUE;

    /** Works for about a millisecond at most, and returns the nanoseconds until it needs another turn. */
    long run();
}
