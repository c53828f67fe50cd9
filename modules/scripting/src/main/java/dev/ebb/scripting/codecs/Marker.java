package dev.ebb.scripting.codecs;

/**
 * The first bytes of MessagePack's values. A short form holds its length in the low bits. After a marker that names a
 * width come those for twice that width, and so on.
 */
final class Marker {
    static final int SHORT_MAP = 0x80;
    static final int SHORT_ARRAY = 0x90;
    static final int SHORT_STRING = 0xa0;
    static final int NIL = 0xc0;
    static final int FALSE = 0xc2;
    static final int TRUE = 0xc3;
    static final int FLOAT = 0xca;
    static final int DOUBLE = 0xcb;
    static final int UNSIGNED_8 = 0xcc;
    static final int SIGNED_8 = 0xd0;
    static final int STRING_8 = 0xd9;
    static final int ARRAY_16 = 0xdc;
    static final int MAP_16 = 0xde;

    static final int SHORT_TABLE_LIMIT = 16;
    static final int SHORT_STRING_LIMIT = 32;
    /** From here to 127, an integer is its own marker. */
    static final int LEAST_TINY_INTEGER = -32;

    private Marker() {}
}
