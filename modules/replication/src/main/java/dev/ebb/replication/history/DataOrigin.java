package dev.ebb.replication.history;

import dev.ebb.replication.setup.LocalLog;
import java.util.Map;

/**
 * Tells apart data sets that have no common past. A server that starts with no data takes a random origin. Its snapshots
 * and its AOF record that, and its replicas inherit it. So a primary that has lost all its data has another origin than
 * its replicas, whatever it has written or saved since.
 */
public final class DataOrigin {
    /** The origin of data that came from Redis or Valkey, which have no such thing. */
    public static final String UNKNOWN = "unknown";

    private static final String FIELD = "ebb-origin";

    private final LocalLog log;
    private String name = UNKNOWN;

    DataOrigin(LocalLog log) {
        this.log = log;
    }

    public String name() {
        return name;
    }

    public void adopt(String other) {
        if (!name.equals(checked(other))) {
            name = checked(other);
            log.amendHeader(FIELD, name);
        }
    }

    public void readFrom(Map<String, String> header) {
        name = checked(header.getOrDefault(FIELD, UNKNOWN));
    }

    public void writeTo(Map<String, String> header) {
        if (!name.equals(UNKNOWN)) {
            header.put(FIELD, name);
        }
    }

    /** Whether data of the other origin is known to have no common past with this data. */
    public boolean isForeign(String other) {
        return !other.equals(UNKNOWN) && !other.equals(name);
    }

    private static String checked(String other) {
        return StreamPosition.isId(other) ? other : UNKNOWN;
    }
}
