package dev.ebb.tools.diff;

import dev.ebb.base.bytes.Slice;
import java.util.Comparator;

/** A key and its database. */
public record KeyName(int database, Slice key) implements Comparable<KeyName> {
    private static final Comparator<KeyName> ORDER =
            Comparator.comparingInt(KeyName::database).thenComparing(KeyName::key);

    @Override
    public int compareTo(KeyName other) {
        return ORDER.compare(this, other);
    }
}
