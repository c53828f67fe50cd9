package dev.ebb.rdb.codec;

/** The versions of RDB that Ebb writes. They differ only in a hash whose fields have deadlines. */
public enum Dialect {
    /** The newest that both Redis and Valkey load. It has no field deadlines. */
    COMMON("REDIS0011", 11),
    REDIS("REDIS0012", 12),
    VALKEY("VALKEY080", 80);

    private final String magic;
    private final int version;

    Dialect(String magic, int version) {
        this.magic = magic;
        this.version = version;
    }

    /** How to read a file or a DUMP payload of any version. */
    public static Dialect ofVersion(int version) {
        if (version >= VALKEY.version) {
            return VALKEY;
        }
        return version >= REDIS.version ? REDIS : COMMON;
    }

    /** What a file starts with. */
    public String magic() {
        return magic;
    }

    public int version() {
        return version;
    }
}
