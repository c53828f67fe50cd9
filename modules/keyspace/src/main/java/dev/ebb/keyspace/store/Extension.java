package dev.ebb.keyspace.store;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A kind of data that some copies cannot hold, such as a replica that runs Redis, Valkey or an older release. No older
 * command can state it, so it must never reach them.
 */
public enum Extension {
    MEMBER_DEADLINES("members of sets or sorted sets with deadlines"),
    IDEMPOTENT_STREAMS("streams with idempotent producers"),
    RELEASED_ENTRIES("pending stream entries that XNACK has released"),
    /**
     * No key holds this one. A primary that runs Ebb states these commands as older ones, but Redis sends them as they
     * came. A replica cannot rewrite them for its own replicas, since offsets have to agree down a chain.
     */
    NEWER_COMMANDS("commands or options that are new in Redis 8");

    private final String description;

    Extension(String description) {
        this.description = description;
    }

    /** Those that pass the test, in their order. */
    public static Set<Extension> matching(Predicate<Extension> test) {
        Set<Extension> found = EnumSet.allOf(Extension.class);
        found.removeIf(test.negate());
        return found;
    }

    /** Its name in INFO and between servers, which therefore never changes. */
    public String token() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** A plural noun, for messages. */
    public String description() {
        return description;
    }

    /** A record has eight such bits. */
    int bit() {
        return 1 << ordinal();
    }
}
