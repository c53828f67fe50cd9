package dev.ebb.commands.streams;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.keyspace.effects.Effect;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.keyspace.streams.StreamId;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.keyspace.streams.Trim;
import java.util.List;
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
    private boolean hasUnstatedGap;
    private long maxLength = Long.MAX_VALUE;
    private StreamId minId = StreamId.MIN;
    private long limit = UNSTATED;
    private @Nullable References references;
    private @Nullable Slice producer;
    private @Nullable Slice idempotentId;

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

    /** Only history names the entry's id together with an idempotent one. */
    void checkId(NewId wanted) {
        if (producer != null && wanted.given() != null && !isHistory) {
            throw Errors.of("syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs");
        }
    }

    /** The idempotent id for an entry with these fields and values, or null if the request asks for none. */
    @Nullable
    Idempotency idempotency(List<Slice> words) {
        return producer == null
                ? null
                : new Idempotency(call, producer, idempotentId == null ? ContentId.of(words) : idempotentId);
    }

    /** Whether the trim may have effects of its own, which have to follow the XADD. */
    boolean mindsGroups() {
        return references != null && references != References.KEEPREF;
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
        if (!mindsGroups()) {
            return stream.trim(trim);
        }
        Removal removal = new Removal(call, stream);
        long removed = removal.trim(trim, requireNonNull(references));
        hasUnstatedGap = removal.hasUnstatedGap();
        return removed;
    }

    /** States a trim that has been done. Chunks differ between servers, so it is given as the length that it left. */
    void addTrimTo(Effect effect, StreamValue stream) {
        if (hasUnstatedGap) {
            effect.word(References.ACKED.name());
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

    private boolean readReferences() {
        References named = References.named(call.word(index));
        if (named == null || references != null) {
            return false;
        }
        call.noteIfReplayed(Extension.NEWER_COMMANDS);
        references = named;
        index++;
        return true;
    }

    private boolean readAddOption() {
        if (call.is(index, "nomkstream")) {
            createsStream = false;
            index++;
        } else if (call.is(index, "idmpauto") && index + 1 < call.size()) {
            readProducer("IDMPAUTO");
        } else if (call.is(index, "idmp") && index + 2 < call.size()) {
            readProducer("IDMP");
            idempotentId = notEmpty(index++, "IDMP", "idempotent");
        } else {
            return false;
        }
        return true;
    }

    private void readProducer(String option) {
        if (producer != null) {
            throw Errors.of("syntax error, IDMP/IDMPAUTO specified multiple times");
        }
        producer = notEmpty(index + 1, option, "producer");
        index += 2;
    }

    private Slice notEmpty(int at, String option, String kind) {
        if (call.word(at).length() == 0) {
            throw Errors.of("syntax error, " + option + " requires a non-empty " + kind + " ID");
        }
        return call.word(at);
    }

    private long notNegative(int at, String option) {
        long number = call.integer(at);
        if (number < 0) {
            throw Errors.of("The " + option + " argument must be >= 0.");
        }
        return number;
    }
}
