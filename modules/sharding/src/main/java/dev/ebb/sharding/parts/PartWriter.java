package dev.ebb.sharding.parts;

import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.resp.RespWriter;

/** Packs the items of one value into {@link PartCommand}s. An item is a few words, and never spans two commands. */
final class PartWriter {
    private static final Slice SHARDS = Slice.of("SHARDS");
    private static final Slice PART = Slice.of("PART");

    private final RespWriter out;
    private final Value value;
    private final int partBytes;
    private long commandStart;
    private long itemsStart;

    /** How many words the open command has, or 0 if none is open. */
    private long words;

    private boolean hasFilledPart;

    PartWriter(RespWriter out, Value value, int partBytes) {
        this.out = out;
        this.value = value;
        this.partBytes = partBytes;
    }

    int partBytes() {
        return partBytes;
    }

    /** Begins an item, whose words follow. */
    PartWriter item() {
        if (words > 0 && out.size() - itemsStart >= partBytes) {
            endCommand();
            hasFilledPart = true;
        }
        if (words == 0) {
            commandStart = out.size();
            word(SHARDS).word(PART).word(value.key()).word(value.type().name()).word(value.deadlineMs());
            itemsStart = out.size();
        }
        return this;
    }

    PartWriter item(StreamItem kind) {
        return item().word(kind.name());
    }

    PartWriter word(Slice bytes) {
        out.bulk(bytes);
        words++;
        return this;
    }

    PartWriter word(long number) {
        out.bulk(number);
        words++;
        return this;
    }

    PartWriter word(String text) {
        return word(Slice.of(text));
    }

    PartWriter word(StreamId id) {
        return word(id.ms()).word(id.sequence());
    }

    /** Whether this slice of the work should go on. */
    boolean hasRoom() {
        return out.isWhole() && !hasFilledPart && (words == 0 || out.size() - itemsStart < partBytes);
    }

    /** Leaves the output between two commands, so that those of other keys may follow. */
    void endSlice() {
        endCommand();
        hasFilledPart = false;
    }

    private void endCommand() {
        if (words > 0) {
            out.arrayFrom(commandStart, words);
            words = 0;
        }
    }
}
