package dev.ebb.keyspace.ranking;

import dev.ebb.base.settings.Directives;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.store.KeyRecord;
import java.util.Arrays;
import java.util.function.LongSupplier;

/**
 * The LRU policies, and the idle times of keys under every policy that does not count uses.
 *
 * <p>A stamp of 24 bits holds half a year of seconds, but a busy cache turns over many times in one. So the highest
 * values are set aside for <em>ticks</em>:
 *
 * <pre>
 * below SECONDS   the second of the last use, which wraps after 193 days
 * from SECONDS    the tick of the last use, which wraps after 65,536 ticks
 * </pre>
 *
 * <p>A new tick starts with each second in which a key is used, and in between at the {@link AccessPace}. A table holds
 * each tick's second. Before a tick's number is used again, the {@link StampSettler} turns the stamps that still have it
 * into seconds. If it falls behind, no new tick starts, so an idle time is right whatever the settler does.
 *
 * <p>Invariant: every tick in a stamp lies in {@code [oldestTick, tick]}, a range shorter than {@code ticks}.
 */
public final class LeastRecent implements UsageRanking {
    private static final int MAX_TICKS = 1 << 16;
    private static final int SECONDS = (1 << 24) - MAX_TICKS;

    /** A stamp from the next minute means that the clock was set back, not that it has wrapped. */
    private static final int MAX_IDLE_SECONDS = SECONDS - 61;

    /** The bits of a score that order the uses within one second. */
    private static final int ORDER_BITS = 30;

    private final Clock clock;
    private final AccessPace pace;

    /** How many ticks a stamp can tell apart. It is a power of two. */
    private final int ticks;

    /** It grows as ticks are used, so a server under another policy doesn't pay for it. */
    private int[] secondOfTick = {0};

    private long tick;
    private long oldestTick;
    private long lastReadingMs;
    private int secondOfReading;

    public LeastRecent(Clock clock, LongSupplier keyCount, Directives directives) {
        ticks = Integer.highestOneBit(directives.threshold("lru-ticks", 8, MAX_TICKS));
        this.clock = clock;
        pace = new AccessPace(keyCount);
    }

    @Override
    public void stampNew(int database, long hash, KeyRecord record) {
        touch(record);
    }

    @Override
    public void touch(KeyRecord record) {
        int second = second();
        if ((pace.countAccess() || secondOfTick[slotOf(tick)] != second) && tick + 1 - oldestTick < ticks) {
            startTick(second);
        }
        record.stamp(secondOfTick[slotOf(tick)] == second ? SECONDS + slotOf(tick) : second);
    }

    /** Records a use to the second, which is all that OBJECT IDLETIME needs. */
    public void stampSecond(KeyRecord record) {
        record.stamp(second());
    }

    @Override
    public long score(KeyRecord record) {
        long lastSecond = clock.nowMs() / 1000 - idleSeconds(record);
        long order = record.stamp() < SECONDS ? 0 : tickOf(record) & ((1L << ORDER_BITS) - 1);
        return -((lastSecond << ORDER_BITS) + order);
    }

    public int idleSeconds(KeyRecord record) {
        int idle = Math.floorMod(second() - secondOf(record), SECONDS);
        return idle > MAX_IDLE_SECONDS ? 0 : idle;
    }

    public void setIdleSeconds(KeyRecord record, long idleSeconds) {
        record.stamp(Math.floorMod(second() - Math.min(idleSeconds, MAX_IDLE_SECONDS), SECONDS));
    }

    /** Does to one record what a walk of the settler that began now would. A recent tick stays, and with it the order. */
    public void settleIfOld(KeyRecord record) {
        settleIfBefore(settlingCutoff(), record);
    }

    /** Whether three quarters of the ticks are in use. */
    boolean needsSettling() {
        return tick - oldestTick >= ticks - ticks / 4;
    }

    /** The tick before which stamps should be settled. The newest quarter keep their order. */
    long settlingCutoff() {
        return tick - ticks / 4;
    }

    void settleIfBefore(long cutoff, KeyRecord record) {
        if (record.stamp() >= SECONDS && tickOf(record) < cutoff) {
            record.stamp(secondOf(record));
        }
    }

    /** Frees the ticks before the cutoff, which no stamp has any longer. */
    void settled(long cutoff) {
        oldestTick = cutoff;
    }

    private void startTick(int second) {
        if (slotOf(tick + 1) == secondOfTick.length) {
            secondOfTick = Arrays.copyOf(secondOfTick, 2 * secondOfTick.length);
        }
        secondOfTick[slotOf(++tick)] = second;
    }

    private long tickOf(KeyRecord record) {
        return tick - slotOf(tick - (record.stamp() - SECONDS));
    }

    /** A stamp that a policy of another kind has left can name a tick that has never been. */
    private int secondOf(KeyRecord record) {
        int stamp = record.stamp();
        return stamp < SECONDS ? stamp : secondOfTick[(stamp - SECONDS) & (secondOfTick.length - 1)];
    }

    /** Every look-up asks, and the two divisions took 1% of a pipelined GET. So they are done once for each reading. */
    private int second() {
        if (clock.nowMs() != lastReadingMs) {
            lastReadingMs = clock.nowMs();
            secondOfReading = (int) (lastReadingMs / 1000 % SECONDS);
        }
        return secondOfReading;
    }

    private int slotOf(long anyTick) {
        return (int) anyTick & (ticks - 1);
    }
}
