package dev.ebb.rdb.format;

/**
 * The first byte of a length or a string.
 *
 * <pre>
 * 00nnnnnn            a length of 6 bits         11000000 to 11000010  a string that is an 8, 16 or 32-bit integer
 * 01nnnnnn nnnnnnnn   14 bits, big-endian        11000011              LZF: packed length, full length, bytes
 * 10000000, 10000001  32 or 64 bits follow
 * </pre>
 */
final class Prefix {
    static final int BITS_14 = 0x40;
    static final int BITS_32 = 0x80;
    static final int BITS_64 = 0x81;
    static final int INT_8 = 0xc0;
    static final int INT_16 = 0xc1;
    static final int INT_32 = 0xc2;
    static final int LZF = 0xc3;

    private Prefix() {}
}
