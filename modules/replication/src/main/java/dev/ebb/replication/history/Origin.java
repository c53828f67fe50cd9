package dev.ebb.replication.history;

import java.util.Map;
import java.util.function.BiConsumer;

/**
 * Names the start without data that this server's data has grown from. Snapshots carry it and replicas inherit it, so a
 * primary that has lost everything differs from its replicas, whatever it has taken or saved since.
 */
public final class Origin {
    /** Of data that came from Redis or Valkey, which name none. */
    public static final String UNKNOWN = "unknown";

    private static final String FIELD = "ebb-origin";

    private String name = UNKNOWN;
    private BiConsumer<String, String> listener = (field, value) -> {};

    public String name() {
        return name;
    }

    /** The listener gets the header's field, when it changes while the data stays. */
    public void onAdoption(BiConsumer<String, String> newListener) {
        listener = newListener;
    }

    public void adopt(String other) {
        if (!name.equals(checked(other))) {
            name = checked(other);
            listener.accept(FIELD, name);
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

    /** Whether data of the other origin is known not to have grown from this data. */
    public boolean isForeign(String other) {
        return !other.equals(UNKNOWN) && !other.equals(name);
    }

    private static String checked(String other) {
        return StreamPosition.isId(other) ? other : UNKNOWN;
    }
}
