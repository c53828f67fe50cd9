package dev.ebb.keyspace.slots;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.EvictionPolicy;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.Scope;
import dev.ebb.keyspace.TestKeyspace;
import dev.ebb.keyspace.eviction.Evictor;
import dev.ebb.keyspace.expiry.ActiveExpiry;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FrozenKeysTest {
    private static final long NOW = TestKeyspace.START_MS;
    private static final long LATER = NOW + 1_000_000;
    private static final SlotSet MOVING = slotOf("{moving}");
    private static final SlotSet STAYING = slotOf("{staying}");

    private final TestKeyspace test = new TestKeyspace();
    private final Keyspace keyspace = test.keyspace;
    private final ActiveExpiry expiry = new ActiveExpiry(keyspace, test.directives, test.statistics);
    private final Evictor evictor = new Evictor(keyspace, test.directives, test.statistics);

    @BeforeEach
    void becomeShard() {
        keyspace.enableSlots();
    }

    @AfterEach
    void close() {
        test.close();
    }

    @Test
    void lookUpsHideAnExpiredKeyThatIsHeldAndLeaveItStored() {
        test.set(0, "{moving}k", "v", NOW + 1);
        hold();
        test.advance(10);
        Supplier<List<String>> effects = test.recordEffects();

        assertThat(test.get("{moving}k")).isNull();
        try (Scope scope = keyspace.openScope()) {
            keyspace.database(0).scan(0, 100, value -> assertThat(value).isNull());
            assertThat(keyspace.database(0).randomValue()).isNull();
        }
        assertThat(effects.get()).isEmpty();

        thaw();
        assertThat(test.get("{moving}k")).isNull();
        assertThat(effects.get()).endsWith("DEL {moving}k");
    }

    @ParameterizedTest
    @ValueSource(strings = {"periodic", "timer"})
    void keysBehindFrozenOnesExpireAndTheFrozenOnesFollowOnceOwned(String strategy) {
        test.configure("expire-strategy " + strategy);
        for (int i = 0; i < 3000; i++) {
            test.set(0, "{moving}" + i, "v", NOW + i % 50);
            test.set(0, "{staying}" + i, "v", i % 100 == 0 ? NOW + 1 + i % 70 : LATER);
        }
        importing();
        test.chargePerClockReading(20_000);

        runExpiryFor(300);
        assertThat(sizeOf(MOVING)).isEqualTo(3000);
        assertThat(sizeOf(STAYING)).isEqualTo(2970);

        thaw();
        test.chargePerClockReading(0);
        // Sampling takes its time over a minority of expired keys, and leaves a few.
        runExpiryFor(strategy.equals("timer") ? 1 : 5000);
        assertThat(sizeOf(MOVING)).isLessThanOrEqualTo(strategy.equals("timer") ? 0 : 1000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"periodic", "timer"})
    void expiryRestsWhileOnlyFrozenKeysAreDue(String strategy) {
        test.configure("expire-strategy " + strategy);
        test.fill(0, "{moving}", 1000, NOW);
        hold();
        test.advance(100);
        assertThat(expiry.run()).isEqualTo(10 * Clock.NANOS_PER_MILLI);
        test.advance(4);
        assertThat(expiry.run()).isEqualTo(6 * Clock.NANOS_PER_MILLI);
        assertThat(sizeOf(MOVING)).isEqualTo(1000);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NOEVICTION")
    void aTargetEvictsOnlyItsOwnKeysAndIsFullWhenNoneIsLeft(EvictionPolicy policy) {
        use(policy);
        test.fill(0, "{moving}", 10_000, LATER);
        long importBytes = keyspace.memory().usedBytes();
        test.fill(0, "{staying}", 1000, LATER + 1);
        importing();

        test.configure("maxmemory " + (keyspace.memory().usedBytes() - 1000));
        assertThat(evictor.makeRoom()).isTrue();
        assertThat(sizeOf(STAYING)).isBetween(300L, 999L);

        test.configure("maxmemory " + importBytes / 2);
        assertThat(evictor.makeRoom()).isFalse();
        assertThat(evictor.run()).isNotEqualTo(Chore.AT_ONCE);
        assertThat(sizeOf(STAYING)).isZero();
        assertThat(sizeOf(MOVING)).isEqualTo(10_000);

        thaw();
        test.chargePerClockReading(Clock.NANOS_PER_MILLI);
        assertThat(evictor.makeRoom()).isTrue();
        assertThat(sizeOf(MOVING)).isLessThan(10_000);
    }

    @ParameterizedTest
    @EnumSource
    void keysThatAwaitThePurgeCostNoOtherKeyAndNoWrite(EvictionPolicy policy) {
        use(policy);
        test.fill(0, "{moving}", 3000, LATER);
        test.fill(0, "{staying}", 1000, LATER);
        long limit = keyspace.memory().usedBytes() / 2;
        test.configure("maxmemory " + limit);

        hold();
        assertThat(evictor.makeRoom()).isEqualTo(policy != EvictionPolicy.NOEVICTION);
        keyspace.slots().restrict(MOVING, SlotSet.NONE, SlotSet.NONE);
        assertThat(evictor.makeRoom()).isTrue();
        assertThat(keyspace.database(0).table().size()).isEqualTo(4000);

        test.set(0, "{staying}big", "v".repeat((int) limit), Database.NO_DEADLINE);
        assertThat(evictor.isOverLimit()).isTrue();
    }

    private static SlotSet slotOf(String key) {
        int slot = HashSlots.of(Slice.of(key));
        return SlotSet.range(slot, slot);
    }

    private void use(EvictionPolicy policy) {
        test.configure(
                "maxmemory-policy " + policy.name().toLowerCase(Locale.ROOT).replace('_', '-'));
    }

    private void hold() {
        keyspace.slots().restrict(SlotSet.NONE, SlotSet.NONE, MOVING);
    }

    private void importing() {
        keyspace.slots().restrict(MOVING, MOVING, SlotSet.NONE);
    }

    private void thaw() {
        keyspace.slots().restrict(SlotSet.NONE, SlotSet.NONE, SlotSet.NONE);
    }

    private long sizeOf(SlotSet slots) {
        return keyspace.database(0).table().sizeOf(slots);
    }

    private void runExpiryFor(int millis) {
        for (int i = 0; i < millis; i++) {
            test.advance(1);
            TestKeyspace.finish(expiry);
        }
    }
}
