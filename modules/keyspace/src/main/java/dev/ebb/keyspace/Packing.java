package dev.ebb.keyspace;

import dev.ebb.base.settings.Directive;
import dev.ebb.base.settings.Directives;

/** How large a value of each type may be and still be packed into its key's record. */
public final class Packing {
    /**
     * A packed collection is searched from end to end, so no setting lets it grow past this. The packed forms count their
     * elements in 16 bits, which would not be enough for twice as many bytes.
     */
    public static final int MAX_BYTES = 128 * 1024;

    public static final int DEFAULT_IDEMPOTENCY_SECONDS = 100;
    public static final int MAX_IDEMPOTENCY_SECONDS = 86_400;
    public static final int DEFAULT_IDEMPOTENT_IDS = 100;
    public static final int MAX_IDEMPOTENT_IDS = 10_000;

    /** The most elements, and the longest, of a packed collection. */
    public static final class Limits {
        private final Directive<Integer> entries;
        private final Directive<Long> valueBytes;

        private Limits(Directives directives, String type, String noun, int defaultEntries) {
            entries = directives
                    .integer(
                            type + "-max-listpack-entries",
                            defaultEntries,
                            0,
                            Integer.MAX_VALUE,
                            "A " + noun
                                    + " with more members than this changes from the compact encoding to an indexed one.")
                    .alias(type + "-max-ziplist-entries");
            valueBytes = directives
                    .size(
                            type + "-max-listpack-value",
                            64,
                            0,
                            "A " + noun
                                    + " that holds a string longer than this changes from the compact encoding to an indexed one.")
                    .alias(type + "-max-ziplist-value");
        }

        public boolean allow(long count, int longestBytes) {
            return count <= entries.get() && longestBytes <= Math.min(MAX_BYTES, valueBytes.get());
        }
    }

    /** The most that a packed list holds, and each chunk of a larger one. */
    public static final class ListLimit {
        private static final int SMALLEST_BYTES = 4096;
        private static final int COUNTED_BYTES = 8192;
        private static final int DOUBLINGS = 4;

        private final Directive<Integer> size;

        private ListLimit(Directives directives) {
            size = directives
                    .integer(
                            "list-max-listpack-size",
                            -2,
                            Integer.MIN_VALUE,
                            Integer.MAX_VALUE,
                            "The most elements in a packed list, or in each chunk of a larger one. -1 to -5 mean 4 to 64 KiB instead.")
                    .alias("list-max-ziplist-size");
            directives.integer(
                    "list-compress-depth",
                    0,
                    0,
                    Integer.MAX_VALUE,
                    "Accepted so that Redis's configurations load. It has no effect: Ebb never compresses lists in memory.");
        }

        public int bytes() {
            return size.get() >= 0 ? COUNTED_BYTES : SMALLEST_BYTES << Math.min(DOUBLINGS, ~size.get());
        }

        public boolean allows(long count, long bytes) {
            return bytes <= bytes() && (size.get() < 0 || count <= Math.max(1, size.get()));
        }
    }

    public final Limits hash;
    public final ListLimit list;
    public final Limits set;
    public final Limits sortedSet;

    private final Directive<Integer> integerSetEntries;
    public final Directive<Long> sparseSketchBytes;

    private final Directive<Integer> streamChunkEntries;
    private final Directive<Long> streamChunkBytes;
    public final Directive<Integer> idempotencySeconds;
    public final Directive<Integer> idempotentIds;

    /** A longer string is a {@link LongString}. Copying this much takes about as long as the rest of a RENAME. */
    public final int stringBytes;

    Packing(Directives directives) {
        stringBytes = directives.threshold("packed-string-bytes", 4, 16 * 1024);
        streamChunkEntries = directives.integer(
                "stream-node-max-entries",
                100,
                0,
                Integer.MAX_VALUE,
                "The most entries in one chunk of a stream, which is what `~` trims by. 0 is no limit.");
        streamChunkBytes = directives.size(
                "stream-node-max-bytes",
                4096,
                0,
                "The size at which a chunk of a stream takes no more entries. 0, or more than 64kb, is 64kb.");
        idempotencySeconds = directives.integer(
                "stream-idmp-duration",
                DEFAULT_IDEMPOTENCY_SECONDS,
                1,
                MAX_IDEMPOTENCY_SECONDS,
                "For how many seconds a new stream remembers an idempotent id.");
        idempotentIds = directives.integer(
                "stream-idmp-maxsize",
                DEFAULT_IDEMPOTENT_IDS,
                1,
                MAX_IDEMPOTENT_IDS,
                "The most idempotent ids that a new stream remembers for each producer.");
        hash = new Limits(directives, "hash", "hash", 512);

        list = new ListLimit(directives);
        set = new Limits(directives, "set", "set", 128);

        sortedSet = new Limits(directives, "zset", "sorted set", 128);
        integerSetEntries = directives.integer(
                "set-max-intset-entries",
                512,
                0,
                Integer.MAX_VALUE,
                "A set of integers with more members than this changes from the compact, sorted encoding to an indexed one.");
        sparseSketchBytes = directives.size(
                "hll-sparse-max-bytes",
                3000,
                0,
                "A HyperLogLog that would grow past this becomes dense, and takes 12 KiB.");
    }

    /** {@link Long#MAX_VALUE} for no limit. */
    public long streamChunkEntries() {
        return streamChunkEntries.get() == 0 ? Long.MAX_VALUE : streamChunkEntries.get();
    }

    public long streamChunkBytes() {
        return streamChunkBytes.get() == 0 ? Long.MAX_VALUE : streamChunkBytes.get();
    }

    public boolean allowsIntegerSet(long count) {
        return count <= Math.min(integerSetEntries.get(), MAX_BYTES / Long.BYTES);
    }
}
