package dev.ebb.commands.streams;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Errors;
import dev.ebb.keyspace.streams.StreamId;
import org.jspecify.annotations.Nullable;

/** The id that XADD is asked for: {@code *}, {@code ms-*}, or all of it. */
record NewId(@Nullable StreamId given, boolean hasSequence) {
    static final NewId AUTOMATIC = new NewId(null, false);

    static NewId parse(Slice word) {
        if (word.is("*")) {
            return AUTOMATIC;
        }
        int dash = word.length() - 2;
        if (dash > 0 && word.byteAt(dash) == '-' && word.byteAt(dash + 1) == '*') {
            byte[] firstOfMillisecond = word.toBytes();
            firstOfMillisecond[dash + 1] = '0';
            return new NewId(Ids.exact(Slice.of(firstOfMillisecond)), false);
        }
        return new NewId(Ids.exact(word), true);
    }

    /** Refuses an id that no stream could take. */
    void checkPossible() {
        if (hasSequence && StreamId.MIN.equals(given)) {
            throw Errors.of("The ID specified in XADD must be greater than 0-0");
        }
    }

    /** The id for the entry that follows a stream's last. */
    StreamId after(StreamId lastId, long nowMs) {
        if (lastId.equals(StreamId.MAX)) {
            throw Errors.of("The stream has exhausted the last possible ID, unable to add more items");
        }
        if (given == null) {
            StreamId now = new StreamId(nowMs, 0);
            return now.isAfter(lastId) ? now : lastId.next();
        }
        StreamId id =
                !hasSequence && given.ms() == lastId.ms() ? new StreamId(given.ms(), lastId.sequence() + 1) : given;
        if (!id.isAfter(lastId)) {
            throw Errors.of("The ID specified in XADD is equal or smaller than the target stream top item");
        }
        return id;
    }
}
