package dev.ebb.commands.streams;

import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.keyspace.effects.Effect;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.keyspace.streams.Trim;
import org.jspecify.annotations.Nullable;

/** The options of XADD, of which XTRIM takes those for trimming. */
final class XaddOptions {
    private static final long CHUNKS_PER_TRIM = 100;
    private static final long USUAL_LIMIT = 10_000;
    private static final long MAX_DEFAULT_LIMIT = 1_000_000;
    private static final long UNSTATED = -1;

    private final Call call;
    private final boolean isHistory;
    private int index = 2;
    private boolean createsStream = true;
    private boolean trims;
    private boolean approximate;
    private long maxLength = Long.MAX_VALUE;
    private StreamId minId = StreamId.MIN;
    private long limit = UNSTATED;
    private @Nullable References references;

    /** Reads as far as the words are options. */
    XaddOptions(Call call, boolean isAdding) {
        this.call = call;
        isHistory = call.keyspace().rules().isApplying();
        boolean isOption = true;
        while (isOption && index < call.size()) {
            isOption = readTrimOption() || (isAdding && readAddOption());
        }
    }

    /** The index of the first word that is no option. */
    int end() {
        return index;
    }

    boolean createsStream() {
        return createsStream;
    }

    boolean trims() {
        return trims;
    }

    /** Redis leaves LIMIT in a trim that it has made exact, so history may have the two together. */
    void checkLimit() {
        if (limit > 0 && !trims) {
            throw Errors.of("syntax error, LIMIT cannot be used without specifying a trimming strategy");
        }
        if (limit != UNSTATED && !approximate && !isHistory) {
            throw Errors.of("syntax error, LIMIT cannot be used without the special ~ option");
        }
    }

    /** Returns how many entries went. */
    long trim(StreamValue stream) {
        Trim trim = new Trim(maxLength, minId, approximate, effectiveLimit());
        return references == null ? stream.trim(trim) : references.trim(stream, trim);
    }

    /** States a trim that has been done. Chunks differ between servers, so it is given as the length that it left. */
    void addTrimTo(Effect effect, StreamValue stream) {
        if (references != null && references != References.KEEPREF) {
            effect.word(references.name());
        }
        effect.word("MAXLEN").word("=").word(stream.length());
    }

    private long effectiveLimit() {
        if (!approximate || limit == 0) {
            return Long.MAX_VALUE;
        }
        if (limit != UNSTATED) {
            return limit;
        }
        long chunkEntries = call.keyspace().packing().streamChunkEntries();
        return chunkEntries == Long.MAX_VALUE
                ? USUAL_LIMIT
                : Math.min(MAX_DEFAULT_LIMIT, CHUNKS_PER_TRIM * chunkEntries);
    }

    private boolean readTrimOption() {
        boolean hasArgument = index + 1 < call.size();
        if (hasArgument && (call.is(index, "maxlen") || call.is(index, "minid"))) {
            readThreshold();
        } else if (hasArgument && call.is(index, "limit")) {
            limit = notNegative(index + 1, "LIMIT");
            index += 2;
        } else {
            return readReferences();
        }
        return true;
    }

    private void readThreshold() {
        if (trims) {
            throw Errors.of("syntax error, MAXLEN and MINID options at the same time are not compatible");
        }
        trims = true;
        boolean byLength = call.is(index++, "maxlen");
        if (index + 1 < call.size() && (call.is(index, "~") || call.is(index, "="))) {
            approximate = call.is(index++, "~");
        }
        if (byLength) {
            maxLength = notNegative(index++, "MAXLEN");
        } else {
            minId = Ids.exact(call.word(index++));
        }
    }

    /** Valkey could not follow anything but KEEPREF, so the others are taken only from history. */
    private boolean readReferences() {
        References named = References.named(call.word(index));
        if (named == null || references != null || (named != References.KEEPREF && !isHistory)) {
            return false;
        }
        references = named;
        index++;
        return true;
    }

    /** A Redis 8 primary has already dropped the repeats that IDMP is for. */
    private boolean readAddOption() {
        if (call.is(index, "nomkstream")) {
            createsStream = false;
            index++;
        } else if (isHistory && call.is(index, "idmpauto")) {
            index += 2;
        } else if (isHistory && call.is(index, "idmp")) {
            index += 3;
        } else {
            return false;
        }
        return true;
    }

    private long notNegative(int at, String option) {
        long number = call.integer(at);
        if (number < 0) {
            throw Errors.of("The " + option + " argument must be >= 0.");
        }
        return number;
    }
}
