package dev.ebb.commands;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.ValueType;
import dev.ebb.resp.Request;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a blocking command waits for: any of some keys to hold a value of a type. */
public final class Wait {
    private final List<Slice> keys;
    private final ValueType<?> type;
    private final long timeoutMs;
    private @Nullable Request replacement;
    private boolean endsWithKey;

    /** @param timeoutMs 0 is for ever */
    public Wait(List<Slice> keys, ValueType<?> type, long timeoutMs) {
        this.keys = keys;
        this.type = type;
        this.timeoutMs = timeoutMs;
    }

    /** The milliseconds of a time-out that is given in seconds, perhaps with a fraction. */
    public static long timeoutFromSeconds(Call call, int index) {
        double millis = Math.ceil(call.real(index, "timeout is not a float or out of range") * 1000);
        return checked(call, (long) millis);
    }

    public static long timeoutFromMillis(Call call, int index) {
        return checked(call, call.integer(index, "timeout is not an integer or out of range"));
    }

    /** Runs this request in place of the original on waking. XREAD needs it, since {@code $} would mean a later id by then. */
    public Wait retryingAs(Request request) {
        replacement = request;
        return this;
    }

    /** Runs the request again when a key goes or changes its type, too. */
    public Wait endingWithKey() {
        endsWithKey = true;
        return this;
    }

    List<Slice> keys() {
        return keys;
    }

    long timeoutMs() {
        return timeoutMs;
    }

    Request retry(Request original) {
        return replacement == null ? original : replacement;
    }

    boolean endsWithKey() {
        return endsWithKey;
    }

    boolean isEndedBy(@Nullable Value value) {
        return endsWithKey || (value != null && value.type().id() == type.id());
    }

    private static long checked(Call call, long millis) {
        if (millis < 0) {
            throw Errors.of("timeout is negative");
        }
        if (millis > Long.MAX_VALUE - call.nowMs()) {
            throw Errors.of("timeout is out of range");
        }
        return millis;
    }
}
