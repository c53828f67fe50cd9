package dev.ebb.keyspace;

/** What is happening to a key, by the name and class that keyspace notifications give it. */
public record KeyEvent(String name, Category category) {
    public static final KeyEvent DEL = generic("del");
    public static final KeyEvent EXPIRE = generic("expire");
    public static final KeyEvent PERSIST = generic("persist");
    public static final KeyEvent EXPIRED = new KeyEvent("expired", Category.EXPIRED);
    public static final KeyEvent EVICTED = new KeyEvent("evicted", Category.EVICTED);

    /** Comes before the event that creates a key. */
    public static final KeyEvent NEW = new KeyEvent("new", Category.NEW);

    /** A change that is saved and replicated, but that no listener hears of: loading, or a stream's bookkeeping. */
    public static final KeyEvent QUIET = new KeyEvent("", Category.NONE);

    public enum Category {
        GENERIC,
        STRING,
        LIST,
        SET,
        HASH,
        SORTED_SET,
        STREAM,
        EXPIRED,
        EVICTED,
        NEW,
        NONE
    }

    public static KeyEvent generic(String name) {
        return new KeyEvent(name, Category.GENERIC);
    }
}
