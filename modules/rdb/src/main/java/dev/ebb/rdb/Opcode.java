package dev.ebb.rdb;

/**
 * What a file holds besides values, whose type bytes are all lower.
 *
 * <pre>
 * "REDIS0011" | AUX name value ... | SELECT_DB n | [EXPIRE_MS 8] [IDLE n | FREQ 1] type key value ... | END | CRC-64
 * </pre>
 */
final class Opcode {
    /** Types of values are numbered up from 0, and opcodes down from 255. Up to here, an unknown byte is a type. */
    static final int LAST_VALUE_TYPE = 127;

    static final int SLOT_INFO = 244;
    static final int FUNCTION = 245;
    static final int MODULE_AUX = 247;
    static final int IDLE = 248;
    static final int FREQ = 249;
    static final int AUX = 250;
    static final int RESIZE_DB = 251;
    static final int EXPIRE_MS = 252;
    static final int EXPIRE_SECONDS = 253;
    static final int SELECT_DB = 254;
    static final int END = 255;

    private Opcode() {}
}
