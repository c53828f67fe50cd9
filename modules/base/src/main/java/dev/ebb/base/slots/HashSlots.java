package dev.ebb.base.slots;

import dev.ebb.base.bytes.Slice;

/** Finds a key's hash slot, as every cluster client does: the CRC-16/XMODEM of its hash tag, or else of the whole key. */
public final class HashSlots {
    public static final int COUNT = SlotRange.SLOT_COUNT;

    /** Stands for the slot of a pattern whose matches can be in any. */
    public static final int ANY = -1;

    private static final String GLOB_SYNTAX = "*?[\\";
    private static final int POLYNOMIAL = 0x1021;
    private static final char[] CRC_OF_BYTE = crcTable();

    private HashSlots() {}

    /** The hash tag is what stands between the first opening brace and the next closing one, unless that is empty. */
    public static int of(Slice key) {
        int crc = 0;
        boolean hasMetBrace = false;
        for (int i = 0; i < key.length(); i++) {
            int next = key.unsignedAt(i);
            if (next == '{' && !hasMetBrace) {
                hasMetBrace = true;
                int end = closingBrace(key, i + 1);
                if (end > i + 1) {
                    return ofRange(key, i + 1, end);
                }
            }
            crc = update(crc, next);
        }
        return crc & (COUNT - 1);
    }

    /**
     * The slot of all keys that a glob matches, or {@link #ANY}. The whole hash tag has to come before the first wildcard,
     * since a wildcard could match a brace.
     */
    public static int ofPattern(Slice pattern) {
        int literalEnd = 0;
        while (literalEnd < pattern.length() && GLOB_SYNTAX.indexOf(pattern.unsignedAt(literalEnd)) < 0) {
            literalEnd++;
        }
        int tagStart = pattern.indexOrEnd((byte) '{', 0) + 1;
        int tagEnd = closingBrace(pattern, tagStart);
        return literalEnd == pattern.length() || (tagEnd > tagStart && tagEnd < literalEnd) ? of(pattern) : ANY;
    }

    private static int ofRange(Slice key, int from, int to) {
        int crc = 0;
        for (int i = from; i < to; i++) {
            crc = update(crc, key.unsignedAt(i));
        }
        return crc & (COUNT - 1);
    }

    private static int closingBrace(Slice key, int from) {
        for (int i = from; i < key.length(); i++) {
            if (key.byteAt(i) == '}') {
                return i;
            }
        }
        return -1;
    }

    private static int update(int crc, int next) {
        return (crc << Byte.SIZE) ^ CRC_OF_BYTE[((crc >>> Byte.SIZE) ^ next) & 0xff];
    }

    private static char[] crcTable() {
        char[] table = new char[1 << Byte.SIZE];
        for (int value = 0; value < table.length; value++) {
            int crc = value << Byte.SIZE;
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                crc = (crc & 0x8000) == 0 ? crc << 1 : (crc << 1) ^ POLYNOMIAL;
            }
            table[value] = (char) crc;
        }
        return table;
    }
}
