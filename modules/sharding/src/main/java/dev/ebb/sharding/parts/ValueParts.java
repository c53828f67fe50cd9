package dev.ebb.sharding.parts;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.collections.ExpiringCollection;
import dev.ebb.keyspace.hashes.HashValue;
import dev.ebb.keyspace.lists.End;
import dev.ebb.keyspace.lists.ListCursor;
import dev.ebb.keyspace.lists.ListValue;
import dev.ebb.keyspace.sets.SetValue;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.keyspace.types.StringValue;
import dev.ebb.keyspace.zsets.SortedSetValue;
import dev.ebb.resp.RespWriter;
import java.util.function.BooleanSupplier;
import java.util.function.LongUnaryOperator;

/**
 * Writes one value as the commands that {@link PartCommand} describes, a slice at a time. The value must not change
 * meanwhile. It reads what is stored and never asks the clock, so expired fields and members are written like the others.
 */
public final class ValueParts {
    private static final int MAX_MEMBERS_PER_STEP = 16;

    /** Some steps write nothing, so bytes alone would not bound a slice. */
    private static final int MAX_STEPS_PER_SLICE = 4096;

    private final PartWriter parts;

    /** Writes the next few items, and returns whether more may follow. */
    private final BooleanSupplier step;

    /** How far the steps have got: an offset, a rank or a scan's cursor. */
    private long position;

    /** @param partBytes a command ends with the first item that takes it to this size */
    public ValueParts(Value value, RespWriter out, int partBytes) {
        parts = new PartWriter(out, value, partBytes);
        step = stepFor(value);
    }

    /** Writes about one command, and returns whether that was the last. */
    public boolean writeSome() {
        boolean hasMore = true;
        for (int steps = 0; hasMore && steps < MAX_STEPS_PER_SLICE && parts.hasRoom(); steps++) {
            hasMore = step.getAsBoolean();
        }
        parts.endSlice();
        return !hasMore;
    }

    private BooleanSupplier stepFor(Value value) {
        if (value instanceof StringValue string) {
            return () -> writeBytes(string.bytes());
        } else if (value instanceof ListValue list) {
            ListCursor cursor = list.cursorAt(0);
            return () -> writeElement(cursor);
        } else if (value instanceof SetValue set) {
            return scanning(cursor -> set.scanStored(
                    cursor, membersPerStep(set), name -> parts.item().word(name).word(set.storedDeadlineMs(name))));
        } else if (value instanceof SortedSetValue sortedSet) {
            return () -> writeScores(sortedSet);
        } else if (value instanceof HashValue hash) {
            return scanning(cursor -> hash.scanStored(
                    cursor,
                    membersPerStep(hash),
                    (name, content, deadlineMs) ->
                            parts.item().word(name).word(content).word(deadlineMs)));
        }
        StreamItems items = new StreamItems((StreamValue) value);
        return () -> items.writeNext(parts);
    }

    private boolean writeBytes(Slice bytes) {
        int count = (int) Math.min(parts.partBytes(), bytes.length() - position);
        parts.item().word(bytes.length()).word(bytes.part((int) position, count));
        position += count;
        return position < bytes.length();
    }

    private boolean writeElement(ListCursor cursor) {
        parts.item().word(cursor.element());
        cursor.step(End.RIGHT);
        return cursor.hasElement();
    }

    private boolean writeScores(SortedSetValue set) {
        set.visitStored(position, (name, score) -> {
            parts.item().word(name).word(Double.doubleToRawLongBits(score)).word(set.storedDeadlineMs(name));
            position++;
            return parts.hasRoom();
        });
        return position < set.storedSize();
    }

    private BooleanSupplier scanning(LongUnaryOperator scan) {
        return () -> {
            position = scan.applyAsLong(position);
            return position != 0;
        };
    }

    /** A step of a scan cannot stop halfway, so it takes fewer members if they are long. */
    private int membersPerStep(ExpiringCollection collection) {
        long fitting = parts.partBytes() * collection.storedSize() / collection.memoryBytes();
        return (int) Math.max(1, Math.min(MAX_MEMBERS_PER_STEP, fitting));
    }
}
