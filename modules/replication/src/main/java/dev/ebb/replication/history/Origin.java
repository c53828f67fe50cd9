package dev.ebb.replication.history;

import java.util.Map;

/**
 * Names the start without data that this server's data has grown from. Snapshots carry it and replicas inherit it, so a
 * primary that has lost everything differs from its replicas, whatever it has taken or saved since.
 */
public final class Origin {
    /** Of data that came from Redis or Valkey, which name none. */
    public static final String UNKNOWN = "unknown";

    private static final String FIELD = "ebb-origin";

    private String name = UNKNOWN;

    public String name() {
        return name;
    }

    public void adopt(String other) {
        name = Position.isId(other) ? other : UNKNOWN;
    }

    public void readFrom(Map<String, String> header) {
        adopt(header.getOrDefault(FIELD, UNKNOWN));
    }

    public void writeTo(Map<String, String> header) {
        if (!name.equals(UNKNOWN)) {
            header.put(FIELD, name);
        }
    }

    /** Whether data of the other origin is known not to have grown from this data. */
    public boolean isForeign(String other) {
        return !other.equals(UNKNOWN) && !other.equals(name);
    }
}
