package dev.ebb.rdb.codec;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.bytes.Slice;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Value;
import dev.ebb.keyspace.hashes.HashValue;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.keyspace.streams.StreamValue;
import dev.ebb.rdb.format.BlockOutput;
import dev.ebb.rdb.format.Crc64;
import dev.ebb.rdb.format.Lzf;
import dev.ebb.rdb.format.RdbInput;
import dev.ebb.rdb.format.RdbOutput;
import java.io.IOException;
import java.util.Set;

/**
 * One value outside a file, as DUMP gives it and RESTORE takes it. The numbers are little-endian.
 *
 * <pre>
 * | form: 1 | the value, as in a file | RDB version: 2 | CRC-64 of all before: 8 |
 * </pre>
 */
public final class DumpPayloads {
    /** The RDB version of Redis 5 and 6. */
    public static final int REDIS_5_VERSION = 9;

    /** The RDB version of Redis 7.0. */
    public static final int REDIS_7_0_VERSION = 10;

    /** The last form of {@link Dialect#COMMON}. */
    private static final int LAST_COMMON_FORM = 21;

    private static final int BLOCK_BYTES = 256 * 1024;
    private static final int VERSION_BYTES = 2;
    private static final int FOOTER_BYTES = VERSION_BYTES + Long.BYTES;

    private final ValueCodecs commonCodecs = new ValueCodecs(Dialect.COMMON);
    private final ValueCodecs redisCodecs = new ValueCodecs(Dialect.REDIS);
    private final ValueCodecs valkeyCodecs = new ValueCodecs(Dialect.VALKEY);
    private final Lzf lzf = new Lzf();

    public Slice write(Value value) {
        return write(value, redisCodecs);
    }

    /** A payload with no field deadlines, which both Redis and Valkey take unless the value holds an extension. */
    public Slice writePortable(Value value) {
        return write(value, commonCodecs);
    }

    /** A payload that Valkey takes, unless the value holds an extension. Field deadlines need its version 9. */
    public Slice writeForValkey(Value value) {
        boolean hasFieldDeadlines =
                value instanceof HashValue hash && hash.earliestDeadlineMs() != Database.NO_DEADLINE;
        return hasFieldDeadlines ? seal(encode(value, valkeyCodecs), Dialect.VALKEY) : writePortable(value);
    }

    /**
     * A payload for a Redis that reads no RDB version beyond this one, unless the value holds an extension or field
     * deadlines. Before version 11, a stream lacks the counters and times that its Redis does not keep.
     */
    public Slice writeForRedis(Value value, int version) {
        if (version >= Dialect.COMMON.version() || dialectOf(value, redisCodecs.form(value)) != Dialect.COMMON) {
            return write(value);
        }
        return seal(
                value instanceof StreamValue stream ? encodeOld(stream, version) : encode(value, redisCodecs), version);
    }

    private RdbOutput encodeOld(StreamValue stream, int version) {
        int form = version >= REDIS_7_0_VERSION ? StreamCodec.WITH_COUNTERS : StreamCodec.ORIGINAL;
        RdbOutput plain = new RdbOutput();
        plain.append(form);
        new StreamWriter(stream, form).writeAll(plain);
        return plain.compressed(lzf, new RdbOutput());
    }

    private Slice write(Value value, ValueCodecs codecs) {
        return seal(encode(value, codecs), dialectOf(value, codecs.form(value)));
    }

    private RdbOutput encode(Value value, ValueCodecs codecs) {
        RdbOutput plain = new RdbOutput();
        plain.append(codecs.form(value));
        codecs.writeWhole(value, plain);
        return plain.compressed(lzf, new RdbOutput());
    }

    /** Appends a big value's payload to a chain, a block at a time, so that it is never on the heap whole. */
    public void writeTo(ByteChain target, Value value, ChunkPool pool) {
        BlockOutput encoded = new BlockOutput(pool, RdbOutput.SLICE_BYTES, BLOCK_BYTES);
        RdbOutput plain = new RdbOutput();
        RdbOutput scratch = new RdbOutput();
        int form = redisCodecs.form(value);
        encoded.append(form);
        ValueCodec.Remainder remainder = redisCodecs.begin(value, encoded);
        long checksum = 0;
        for (boolean isLast = false; !isLast; ) {
            isLast = remainder.writeSome(encoded);
            if (isLast) {
                encoded.appendLittleEndian(dialectOf(value, form).version(), VERSION_BYTES);
            }
            while (encoded.hasBytes()) {
                encoded.moveBlockTo(plain);
                RdbOutput packed = plain.compressed(lzf, scratch);
                checksum = Crc64.update(checksum, packed.array(), 0, packed.size());
                target.append(packed.view());
            }
        }
        target.appendLittleEndian(checksum, Long.BYTES);
    }

    /** The oldest that can state a value which is written in this form. */
    public static Dialect dialectOf(Value value, int form) {
        Set<Extension> extensions = value.extensions();
        if (!extensions.isEmpty()) {
            return Dialect.stating(extensions);
        }
        return form <= LAST_COMMON_FORM ? Dialect.COMMON : Dialect.REDIS;
    }

    /** What comes before the version. */
    public static Slice body(Slice payload) {
        return payload.part(0, payload.length() - FOOTER_BYTES);
    }

    /** Ends a payload with its version and its checksum. */
    public static Slice seal(RdbOutput payload, Dialect dialect) {
        return seal(payload, dialect.version());
    }

    private static Slice seal(RdbOutput payload, int version) {
        payload.appendLittleEndian(version, VERSION_BYTES);
        payload.appendLittleEndian(Crc64.update(0, payload.array(), 0, payload.size()), Long.BYTES);
        return payload.view();
    }

    /** Whether the version is known and the checksum right. As in a file, a checksum of zero stands for none. */
    public static boolean isIntact(Slice payload) {
        if (payload.length() < FOOTER_BYTES || !isKnown(version(payload))) {
            return false;
        }
        int summed = payload.length() - Long.BYTES;
        long checksum = payload.longAt(summed);
        return checksum == 0 || checksum == Crc64.of(payload.part(0, summed));
    }

    /** Whether both Redis and Valkey take an intact payload as it is. */
    public static boolean isPortable(Slice payload) {
        return version(payload) <= Dialect.COMMON.version()
                && payload.unsignedAt(0) <= LAST_COMMON_FORM
                && payload.longAt(payload.length() - Long.BYTES) != 0;
    }

    /** Decodes an intact payload, which may still be malformed. */
    public void read(Slice payload, Destination destination, ChunkPool pool) throws IOException {
        ValueCodecs readers = Dialect.ofVersion(version(payload)) == Dialect.VALKEY ? valkeyCodecs : redisCodecs;
        RdbInput input = RdbInput.of(body(payload), pool);
        try {
            readers.read(input.unsignedByte(), input, destination);
        } finally {
            input.release();
        }
    }

    private static boolean isKnown(int version) {
        return version <= Dialect.REDIS_8_8.version()
                || version == Dialect.VALKEY.version()
                || version == Dialect.EBB.version();
    }

    private static int version(Slice payload) {
        return (int) payload.littleEndianAt(payload.length() - FOOTER_BYTES, VERSION_BYTES);
    }
}
