package dev.ebb.scripting.vm;

import java.util.ArrayDeque;
import java.util.Deque;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/**
 * Counts a script's work and its memory.
 *
 * <p>Every operation that may allocate is charged an estimate. When the charges add up to what was free, the meter
 * measures how much memory the script can still reach. So garbage does not count against the limit, and a short script
 * never pays for a measurement.
 */
public final class Meter {
    public static final int TABLE_BYTES = 96;
    /** A value, and its place in a table. */
    public static final int SLOT_BYTES = 48;

    private static final int STEPS_PER_PULSE = 1000;
    private static final int BYTES_PER_STEP = 64;
    /** At least the limit divided by this is charged between measurements, or a script near it would do little else. */
    private static final int SLACK = 8;

    private final Frames frames;
    private final Runnable pulse;
    private final Deque<Varargs> pinned = new ArrayDeque<>();
    private long stepsLeft = STEPS_PER_PULSE;
    private long limit;
    private long allowance;

    private long held;
    private Varargs arguments = LuaValue.NONE;

    Meter(Frames frames, Runnable pulse) {
        this.frames = frames;
        this.pulse = pulse;
    }

    static int textBytes(LuaValue value) {
        return value instanceof LuaString string ? string.m_length : 0;
    }

    /** Every loop whose length a script chooses takes steps, so that it can be interrupted. */
    public void step() {
        steps(1);
    }

    public void steps(int count) {
        stepsLeft -= count;
        if (stepsLeft < 0) {
            stepsLeft = STEPS_PER_PULSE;
            pulse.run();
        }
    }

    /** For an operation that may read all of a value, which takes long if that is a long string. */
    void read(LuaValue value) {
        if (textBytes(value) >= BYTES_PER_STEP) {
            steps(textBytes(value) / BYTES_PER_STEP);
        }
    }

    /** For memory that the script will be able to reach. */
    public void charge(long bytes) {
        stepsLeft -= bytes / BYTES_PER_STEP;
        allowance -= bytes;
        if (allowance < 0) {
            audit(bytes);
        }
    }

    /** For memory that only a built-in function can reach until it returns. */
    public void hold(long bytes) {
        charge(bytes);
        held += bytes;
    }

    /** Counts the script's keys and arguments as its own, though no variable may hold them. */
    public void watch(Varargs scriptArguments) {
        arguments = scriptArguments;
    }

    /** Counts values that Java holds while Lua code runs, which may drop its own references to them. */
    public void pin(Varargs values) {
        pinned.push(values);
    }

    /** Undoes the latest {@link #pin}. */
    public void unpin() {
        pinned.pop();
    }

    /** How much the script can reach now. Finding out may take long, so the next step brings a pulse. */
    public long measure() {
        stepsLeft = 0;
        return HeapCensus.of(frames, arguments, pinned);
    }

    long held() {
        return held;
    }

    void releaseTo(long bytes) {
        held = bytes;
    }

    public long limitBytes() {
        return limit;
    }

    void begin(long limitBytes) {
        held = 0;
        pinned.clear();
        // The allowance carries over, as a library's variables can grow a little in each call.
        if (limit != limitBytes) {
            limit = limitBytes;
            allowance = limitBytes;
        }
    }

    private void audit(long coming) {
        long free = limit - measure() - held - coming;
        if (free < 0) {
            allowance = 0;
            throw new Abort("OOM the script needs more memory than lua-memory-limit allows");
        }
        allowance = Math.max(free, limit / SLACK);
    }
}
