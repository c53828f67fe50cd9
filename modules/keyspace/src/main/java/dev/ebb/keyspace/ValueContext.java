package dev.ebb.keyspace;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.settings.Directives;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.index.SeededHash;
import dev.ebb.keyspace.memory.Memory;
import dev.ebb.keyspace.store.DeadlineFloor;
import dev.ebb.keyspace.store.Table;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** What the values and tables of one keyspace are made with. It gives no way to reach a key. */
final class ValueContext {
    final Memory memory;
    final Clock clock;
    final ExpiryPermissions permissions;
    final Packing packing;
    final SeededHash hasher;
    final DeadlineFloor.Kinds floors = new DeadlineFloor.Kinds();
    final int bigValueBytes;
    final int minPrefetchedKeys;

    /**
     * For choices that clients see, such as a random member. Clients could work out its state from those, so it must
     * not make secrets.
     */
    final RandomGenerator random;

    /** For the keys of hash functions, and nothing else. */
    final RandomGenerator secrets;

    /** See {@link Keyspace#takeMayHaveBeenSlow}. */
    boolean hasMetLargeValue;

    private final @Nullable ValueType<?>[] types = new ValueType<?>[ValueType.MAX_TYPES];

    ValueContext(
            List<ValueType<?>> valueTypes,
            Memory memory,
            Clock clock,
            ExpiryPermissions permissions,
            RandomGenerator random,
            RandomGenerator secrets,
            Directives directives) {
        valueTypes.forEach(type -> types[type.id()] = type);
        this.memory = memory;
        this.clock = clock;
        this.permissions = permissions;
        this.random = random;
        this.secrets = secrets;
        hasher = new SeededHash(secrets);
        packing = new Packing(directives);
        bigValueBytes = directives.threshold("big-value-bytes", 32, 256 * 1024);
        minPrefetchedKeys = directives.threshold("least-prefetched-keys", 1, 8192);
    }

    ValueType<?> type(int id) {
        return requireNonNull(types[id]);
    }

    /** One key cannot collide, so this index needs no secret salt. Drawing one took 6% of a COPY of 5,000 elements. */
    Table newTableForOneKey() {
        return new Table(memory, hasher, () -> 0, random, floors);
    }

    Table newTable() {
        return new Table(memory, hasher, secrets, random, floors);
    }
}
