package dev.ebb.base.bytes;

import java.lang.reflect.Field;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import sun.misc.Unsafe;

/**
 * Little-endian bytes outside the Java heap. Every access is checked against the bounds, and fails after {@link #free}.
 *
 * <p>It does a direct ByteBuffer's job. That one's accessors are some ten calls deep, which the JIT has to inline at
 * every use, and until it has they are slow.
 */
@SuppressWarnings("removal")
public final class OffHeap {
    private static final Unsafe UNSAFE = findUnsafe();
    private static final long ARRAY_START = Unsafe.ARRAY_BYTE_BASE_OFFSET;
    private static final long ADDRESS_FIELD = findAddressField();
    /** Below this, the stripes are too short for the processor's prefetcher to gain on them. */
    private static final int LEAST_STRIPED_BYTES = 64 * 1024;

    private static final int STRIPES = 8;
    private static final int STRIPE_STEP_BYTES = 512;
    private static final byte[] ZEROS = new byte[4096];

    public static final OffHeap EMPTY = new OffHeap(0);

    /** Owns the memory, so that the JVM counts and limits it. */
    private final ByteBuffer owner;

    private final long address;
    private int capacity;
    private int sealedCapacity;

    /** @throws OutOfMemoryError if there is none */
    public OffHeap(int bytes) {
        owner = ByteBuffer.allocateDirect(bytes);
        address = UNSAFE.getLong(owner, ADDRESS_FIELD);
        capacity = bytes;
    }

    /** Eight bytes of an array. */
    public static long longIn(byte[] array, int at) {
        return UNSAFE.getLong(array, ARRAY_START + Objects.checkIndex(at, array.length - 7));
    }

    public static void putLongIn(byte[] array, int at, long value) {
        UNSAFE.putLong(array, ARRAY_START + Objects.checkIndex(at, array.length - 7), value);
    }

    public int capacity() {
        return capacity;
    }

    public byte get(int at) {
        return UNSAFE.getByte(address + Objects.checkIndex(at, capacity));
    }

    public char getChar(int at) {
        return UNSAFE.getChar(address + Objects.checkIndex(at, capacity - 1));
    }

    public int getInt(int at) {
        return UNSAFE.getInt(address + Objects.checkIndex(at, capacity - 3));
    }

    public long getLong(int at) {
        return UNSAFE.getLong(address + Objects.checkIndex(at, capacity - 7));
    }

    public void put(int at, byte value) {
        UNSAFE.putByte(address + Objects.checkIndex(at, capacity), value);
    }

    public void putChar(int at, char value) {
        UNSAFE.putChar(address + Objects.checkIndex(at, capacity - 1), value);
    }

    public void putInt(int at, int value) {
        UNSAFE.putInt(address + Objects.checkIndex(at, capacity - 3), value);
    }

    public void putLong(int at, long value) {
        UNSAFE.putLong(address + Objects.checkIndex(at, capacity - 7), value);
    }

    public void get(int at, byte[] target, int to, int length) {
        UNSAFE.copyMemory(
                null,
                range(at, length),
                target,
                ARRAY_START + Objects.checkFromIndexSize(to, length, target.length),
                length);
    }

    public void put(int at, byte[] source, int from, int length) {
        UNSAFE.copyMemory(
                source,
                ARRAY_START + Objects.checkFromIndexSize(from, length, source.length),
                null,
                range(at, length),
                length);
    }

    public void put(int at, ByteBuffer source, int from, int length) {
        owner.put(Objects.checkFromIndexSize(at, length, capacity), source, from, length);
    }

    /** The two ranges may overlap. */
    public void put(int at, OffHeap source, int from, int length) {
        UNSAFE.copyMemory(source.range(from, length), range(at, length), length);
    }

    /**
     * Like {@link #put(int, OffHeap, int, int)}, for a target that is unlikely to be in the cache.
     *
     * <p>The processor fetches only so far ahead of a copy, and stops at each page's end. But it follows several
     * sequences at once. So a long copy is cut into stripes that advance in turns, which takes a fifth less time for
     * 100 KB. Into memory that is in the cache, it takes a third more.
     */
    void putCold(int at, OffHeap source, int from, int length) {
        // Within one buffer the ranges may overlap.
        if (length < LEAST_STRIPED_BYTES || source.equals(this)) {
            put(at, source, from, length);
            return;
        }
        long origin = source.range(from, length);
        long target = range(at, length);
        int stripeBytes = length / (STRIPES * STRIPE_STEP_BYTES) * STRIPE_STEP_BYTES;
        int stripedBytes = STRIPES * stripeBytes;
        for (int done = 0; done < stripeBytes; done += STRIPE_STEP_BYTES) {
            for (long place = done; place < stripedBytes; place += stripeBytes) {
                UNSAFE.copyMemory(origin + place, target + place, STRIPE_STEP_BYTES);
            }
        }
        UNSAFE.copyMemory(origin + stripedBytes, target + stripedBytes, length - stripedBytes);
    }

    /** It copies zeros, because {@code Unsafe.setMemory} is a native call that stores a word at a time. */
    public void zero(int at, int length) {
        long start = range(at, length);
        for (int done = 0; done < length; done += Math.min(ZEROS.length, length - done)) {
            UNSAFE.copyMemory(ZEROS, ARRAY_START, null, start + done, Math.min(ZEROS.length, length - done));
        }
    }

    /** Gives the memory back at once, without waiting for a garbage collection that may never come. */
    public void free() {
        capacity = 0;
        sealedCapacity = 0;
        UNSAFE.invokeCleaner(owner);
    }

    /** Keeps the memory, but makes every access fail as if it had been freed, until {@link #unseal}. */
    public void seal() {
        sealedCapacity += capacity;
        capacity = 0;
    }

    public void unseal() {
        capacity += sealedCapacity;
        sealedCapacity = 0;
    }

    /** A view for a library, which must be done with it before the memory is freed or reused. */
    ByteBuffer asByteBuffer(int at, int length) {
        return owner.slice(Objects.checkFromIndexSize(at, length, capacity), length);
    }

    long addressOf(int at) {
        return address + Objects.checkIndex(at, capacity);
    }

    /** The addresses must have come from {@link #addressOf}, of buffers that have not been freed since. */
    static long sumOfBytesAt(long[] addresses, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            sum += UNSAFE.getByte(addresses[i]);
        }
        return sum;
    }

    long range(int at, int length) {
        return address + Objects.checkFromIndexSize(at, length, capacity);
    }

    /** For {@link Bitwise}, which checks a whole {@link #range} before it loops over it. */
    static long uncheckedLong(long address) {
        return UNSAFE.getLong(address);
    }

    static void putUncheckedLong(long address, long value) {
        UNSAFE.putLong(address, value);
    }

    /** Likewise for {@link SixBitFields}. */
    static long uncheckedLongIn(byte[] array, long at) {
        return UNSAFE.getLong(array, ARRAY_START + at);
    }

    static void putUncheckedLongIn(byte[] array, long at, long value) {
        UNSAFE.putLong(array, ARRAY_START + at, value);
    }

    private static Unsafe findUnsafe() {
        if (!ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN)) {
            throw new IllegalStateException("Ebb needs a little-endian machine");
        }
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("the JVM lacks the jdk.unsupported module", e);
        }
    }

    @SuppressWarnings("deprecation")
    private static long findAddressField() {
        try {
            return UNSAFE.objectFieldOffset(Buffer.class.getDeclaredField("address"));
        } catch (NoSuchFieldException e) {
            throw new IllegalStateException("this JVM's buffers have no address", e);
        }
    }
}
