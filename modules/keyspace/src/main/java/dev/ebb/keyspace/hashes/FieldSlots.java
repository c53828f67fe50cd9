package dev.ebb.keyspace.hashes;

/**
 * The two-byte slots by which {@link PackedFields} finds a field without reading the others. The tag is one byte of the
 * hash of the field's name, and adding up the sizes gives the field's offset.
 *
 * <pre>
 * slot  | the field's size, or LONG: 1 | tag: 1 |
 * </pre>
 *
 * <p>A <em>group</em> is four slots that were read as one long, and are examined together.
 */
final class FieldSlots {
    static final int BYTES = Character.BYTES;
    static final int PER_GROUP = Long.BYTES / BYTES;

    /** The size byte of a field of 255 bytes or more. Such a field starts with its true size. */
    static final int LONG = 0xff;

    private static final long EACH_SLOT = 0x0001000100010001L;
    private static final long LOW_BYTES = 0xff * EACH_SLOT;
    private static final long CARRIES = 0x100 * EACH_SLOT;

    private FieldSlots() {}

    static int tagOf(long nameHash) {
        return (int) (nameHash >>> (Long.SIZE - Byte.SIZE));
    }

    static char slot(int tag, int fieldBytes) {
        return (char) (tag << Byte.SIZE | Math.min(fieldBytes, LONG));
    }

    static int tag(char slot) {
        return slot >>> Byte.SIZE;
    }

    static int size(char slot) {
        return slot & 0xff;
    }

    /**
     * How many slots, from the group's top, come before the first that has this tag or is {@link #LONG}. Adding one to a
     * byte carries only from 0xff.
     */
    static int skippable(long group, int tag) {
        long sameBits = ~(group >>> Byte.SIZE ^ tag * EACH_SLOT) & LOW_BYTES;
        long stops = ((sameBits + EACH_SLOT) | ((group & LOW_BYTES) + EACH_SLOT)) & CARRIES;
        return Long.numberOfLeadingZeros(stops) / Character.SIZE;
    }

    /** The sizes in so many slots from the top, which are fewer than all. */
    static int totalSize(long group, int slots) {
        return totalSize(group & ~(-1L >>> (slots * Character.SIZE)));
    }

    /** The multiplication adds all four sizes up in the top slot. */
    static int totalSize(long group) {
        return (int) (((group & LOW_BYTES) * EACH_SLOT) >>> (Long.SIZE - Character.SIZE));
    }
}
