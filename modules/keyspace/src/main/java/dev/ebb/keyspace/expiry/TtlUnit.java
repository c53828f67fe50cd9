package dev.ebb.keyspace.expiry;

/** The four ways to state a deadline, by their names as options of SET. */
public enum TtlUnit {
    EX(1000, true),
    PX(1, true),
    EXAT(1000, false),
    PXAT(1, false);

    private final int millis;
    private final boolean relative;

    TtlUnit(int millis, boolean relative) {
        this.millis = millis;
        this.relative = relative;
    }

    public int millis() {
        return millis;
    }

    public boolean isRelative() {
        return relative;
    }
}
