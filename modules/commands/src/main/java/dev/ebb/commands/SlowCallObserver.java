package dev.ebb.commands;

/** Hears of the commands that have taken long, and costs nothing for the others. */
public interface SlowCallObserver {
    /** The shortest time that it cares about, or {@link Long#MAX_VALUE} if it is off. */
    long thresholdNanos();

    /** It may be called for a shorter time too. */
    void took(Call call, long nanos);
}
