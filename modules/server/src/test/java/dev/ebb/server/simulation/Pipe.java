package dev.ebb.server.simulation;

import dev.ebb.base.bytes.ByteSink;
import java.util.Arrays;
import java.util.function.Consumer;

/** One direction of a connection. Bytes arrive late, in order, and split anywhere. */
public final class Pipe {
    private static final int MAX_READ_BYTES = 64 * 1024;

    private final ByteSink inFlight = new ByteSink();
    private final Timeline time;
    private final SimulatedProcess receiver;
    private final Consumer<byte[]> onBytes;
    private final Runnable onEnd;
    private final long slowestNanos;
    private long stalledUntilNanos;
    private boolean reading = true;
    private boolean deliveryDue;
    private boolean ending;
    private boolean ended;

    Pipe(Timeline time, SimulatedProcess receiver, Consumer<byte[]> onBytes, Runnable onEnd) {
        this.time = time;
        this.receiver = receiver;
        this.onBytes = onBytes;
        this.onEnd = onEnd;
        slowestNanos = time.oneOf(1, 10, 60) * Timeline.MS;
    }

    public void send(byte[] bytes, int from, int length) {
        if (!ending) {
            inFlight.append(bytes, from, length);
            deliverLater();
        }
    }

    int bytesInFlight() {
        return inFlight.size();
    }

    void setReading(boolean reads) {
        reading = reads;
        deliverLater();
    }

    void stall(long nanos) {
        stalledUntilNanos = time.nanos() + nanos;
    }

    /** Ends once all has arrived. */
    public void finish() {
        ending = true;
        deliverLater();
    }

    /** Ends after any first part of what is on its way. */
    public void cut() {
        if (!ending) {
            inFlight.truncate(time.below(inFlight.size() + 1));
            finish();
        }
    }

    /** Nothing more arrives, not even the end. */
    public void silence() {
        ending = true;
        ended = true;
    }

    private void deliverLater() {
        if (!deliveryDue && !ended && reading && (ending || !inFlight.isEmpty())) {
            deliveryDue = true;
            receiver.after(Math.max(stalledUntilNanos - time.nanos(), time.upTo(slowestNanos)), this::deliver);
        }
    }

    private void deliver() {
        deliveryDue = false;
        if (ended || !reading) {
            return;
        }
        if (inFlight.isEmpty()) {
            ended = true;
            onEnd.run();
            return;
        }
        int count = Math.min(MAX_READ_BYTES, time.oneIn(3) ? 1 + time.below(inFlight.size()) : inFlight.size());
        byte[] piece = Arrays.copyOf(inFlight.array(), count);
        inFlight.removeFirst(count);
        onBytes.accept(piece);
        deliverLater();
    }
}
