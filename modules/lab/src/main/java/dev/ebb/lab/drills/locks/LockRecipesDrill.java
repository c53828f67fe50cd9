package dev.ebb.lab.drills.locks;

import dev.ebb.lab.drill.Drill;
import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.drill.Variant;
import dev.ebb.lab.drills.failures.Lock;
import dev.ebb.lab.history.Check;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.LateWrites;
import dev.ebb.lab.history.LockSafety;
import dev.ebb.lab.history.StuckLock;
import dev.ebb.lab.history.TimeWithNoGrant;
import dev.ebb.lab.rig.ClientThreads;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

public final class LockRecipesDrill implements Drill {
    private static final Duration LEASE = Duration.ofMillis(500);

    /** A watchdog renews after a third of this lease. The rest must cover its delays on a busy machine. */
    private static final Duration WATCHED_LEASE = Duration.ofSeconds(1);

    /** A lease that outlasts the drill, for the variants that are not about a lease's end. */
    private static final Duration LONG_LEASE = Duration.ofMinutes(10);

    private static final Duration ROUND = Duration.ofMillis(300);
    private static final int RENEWALS_PER_LEASE = 3;
    private static final int CACHE_BYTES = 256 * 1024;
    private static final int ENTRY_BYTES = 1024;

    /**
     * Eviction picks its keys by sampling, so the cache is filled many times over to be sure that it picks the lock.
     */
    private static final int FILLINGS = 30;

    private static final Check FREE_AFTER_LEASE = new StuckLock().and(new TimeWithNoGrant(Event.Kind.WRITE));
    private static final Check SAFE_BY_RENEWAL = new LockSafety()
            .atThePriceOf("a holder that hangs, but whose watchdog goes on renewing, keeps the lock for ever")
            .withCaveat("a holder that is paused cannot renew, so the resource must still check tokens");
    private static final Check SAFE_BY_FENCING = new LateWrites(LockClient.RESOURCE)
            .atThePriceOf("the resource must check a token at every write, and the late holder's work is wasted");
    private static final Check SAFE_FROM_EVICTION =
            new LockSafety().atThePriceOf("a full cache cannot reclaim the memory that locks take");

    @Override
    public String name() {
        return "lock-recipes";
    }

    @Override
    public String summary() {
        return "Six ways for a lock on one healthy server to fail, each beside its remedy.";
    }

    @Override
    public String lesson() {
        return """
    Take a lock with SET NX PX, renew and release it only while it is yours, and keep it from eviction. No lease
    stops a holder that was paused: only a resource that checks fencing tokens does. With LOCK too, the holder must
    renew its lease, and the resource must check its token.""";
    }

    @Override
    public List<Variant> variants(DrillSettings given) {
        DrillSettings settings = given.withDefaultTtl(LEASE);
        DrillSettings watched = given.withDefaultTtl(WATCHED_LEASE);
        return Stream.concat(
                        onPlainCommands(settings, watched).stream(),
                        onLockCommand(settings, watched).stream().map(Variant::onEbbOnly))
                .toList();
    }

    private static List<Variant> onPlainCommands(DrillSettings settings, DrillSettings watched) {
        Check free = FREE_AFTER_LEASE;
        Check safe = new LockSafety();
        Check fenced = new LateWrites(LockClient.RESOURCE);
        return List.of(
                Variant.hazard(
                        "setnx-expire",
                        "the holder dies between SETNX and EXPIRE",
                        rig -> holderDies(rig, settings, Recipe.SETNX_ALONE, Recipe.SETNX_THEN_EXPIRE),
                        free),
                Variant.hazard(
                        "multi-setnx-expire",
                        "the holder dies, and every loser's MULTI, SETNX, EXPIRE renews its lease",
                        rig -> holderDies(rig, settings, Recipe.MULTI_SETNX_EXPIRE, Recipe.MULTI_SETNX_EXPIRE),
                        free),
                Variant.remedy(
                        "set-nx-px",
                        "the holder dies after SET NX PX",
                        rig -> holderDies(rig, settings, Recipe.SET_NX_PX, Recipe.SET_NX_PX),
                        free),
                Variant.hazard(
                        "late-del",
                        "a holder that has outlived its lease releases with DEL",
                        rig -> releaseLate(rig, settings, Recipe.SET_NX_PX, LockClient::delete),
                        safe),
                Variant.remedy(
                        "compare-and-delete",
                        "the same, with a script that deletes only the caller's lock",
                        rig -> releaseLate(rig, settings, Recipe.SET_NX_PX, LockClient::release),
                        safe),
                Variant.hazard(
                        "slow-holder",
                        "the work takes longer than the lease",
                        rig -> workSlowly(rig, watched, Recipe.SET_NX_PX, holder -> {}),
                        safe),
                Variant.remedy(
                        "watchdog",
                        "the same, with a renewal every third of the lease",
                        rig -> workSlowly(rig, watched, Recipe.SET_NX_PX, LockClient::renew),
                        SAFE_BY_RENEWAL),
                Variant.hazard(
                        "paused-holder",
                        "a holder is paused beyond its lease, and then writes",
                        rig -> writeLate(rig, settings, Recipe.FENCED, false),
                        fenced),
                Variant.remedy(
                        "fencing",
                        "the same, to a resource that refuses an older token",
                        rig -> writeLate(rig, settings, Recipe.FENCED, true),
                        SAFE_BY_FENCING),
                Variant.hazard(
                        "evicted",
                        "a cache under volatile-lru fills up while the lock is held",
                        rig -> fillCache(rig, settings, Recipe.SET_NX_PX),
                        safe),
                Variant.remedy(
                                "maxmemory-protect",
                                "the same, with the lock's key protected",
                                rig -> {
                                    rig.node(1).with("--maxmemory-protect", Lock.KEY);
                                    fillCache(rig, settings, Recipe.SET_NX_PX);
                                },
                                SAFE_FROM_EVICTION)
                        .onEbbOnly());
    }

    private static List<Variant> onLockCommand(DrillSettings settings, DrillSettings watched) {
        Check safe = new LockSafety();
        Check fenced = new LateWrites(LockClient.RESOURCE);
        return List.of(
                Variant.remedy(
                        "lock-dead-holder",
                        "the holder dies after LOCK ACQUIRE",
                        rig -> holderDies(rig, settings, Recipe.LOCK, Recipe.LOCK),
                        FREE_AFTER_LEASE),
                Variant.remedy(
                        "lock-late-release",
                        "a holder that has outlived its lease sends LOCK RELEASE",
                        rig -> releaseLate(rig, settings, Recipe.LOCK, LockClient::release),
                        safe),
                Variant.hazard(
                        "lock-slow-holder",
                        "the work takes longer than the lease of a LOCK",
                        rig -> workSlowly(rig, watched, Recipe.LOCK, holder -> {}),
                        safe),
                Variant.remedy(
                        "lock-renew",
                        "the same, with LOCK RENEW every third of the lease",
                        rig -> workSlowly(rig, watched, Recipe.LOCK, LockClient::renew),
                        SAFE_BY_RENEWAL),
                Variant.hazard(
                        "lock-paused-holder",
                        "the holder of a LOCK is paused beyond its lease, and then writes",
                        rig -> writeLate(rig, settings, Recipe.LOCK, false),
                        fenced),
                Variant.remedy(
                        "lock-fencing",
                        "the same, to a resource that checks the tokens of LOCK",
                        rig -> writeLate(rig, settings, Recipe.LOCK, true),
                        SAFE_BY_FENCING),
                Variant.remedy(
                        "lock-full-cache",
                        "a cache under volatile-lru fills up while a LOCK is held",
                        rig -> fillCache(rig, settings, Recipe.LOCK),
                        SAFE_FROM_EVICTION));
    }

    private static void holderDies(Rig rig, DrillSettings settings, Recipe holders, Recipe rivals) throws IOException {
        Duration lease = settings.ttl().orElseThrow();
        try (LockScenario scenario = new LockScenario(rig, settings)) {
            scenario.client(1).lock(holders, lease);
            scenario.client(1).die();
            scenario.contend(2, rivals, lease, lease.plus(ROUND).plus(settings.scaled(ROUND)));
        }
    }

    private static void releaseLate(Rig rig, DrillSettings settings, Recipe recipe, Consumer<LockClient> release)
            throws IOException {
        Duration lease = settings.ttl().orElseThrow();
        try (LockScenario scenario = new LockScenario(rig, settings)) {
            scenario.client(1).lock(recipe, lease);
            scenario.client(1).stall();
            scenario.client(2).lock(recipe, LONG_LEASE);
            scenario.client(1).wake();
            release.accept(scenario.client(1));
            scenario.contend(3, recipe, lease, settings.scaled(ROUND));
            scenario.client(2).stop();
            scenario.client(2).release();
        }
    }

    private static void workSlowly(Rig rig, DrillSettings settings, Recipe recipe, Consumer<LockClient> watchdog)
            throws IOException {
        Duration lease = settings.ttl().orElseThrow();
        try (LockScenario scenario = new LockScenario(rig, settings)) {
            LockClient holder = scenario.client(1);
            holder.lock(recipe, lease);
            try (ClientThreads rivals = scenario.rivalsFrom(2, recipe, lease)) {
                for (int i = 0; i < RENEWALS_PER_LEASE + 2; i++) {
                    Rig.pass(lease.dividedBy(RENEWALS_PER_LEASE));
                    watchdog.accept(holder);
                }
                holder.stop();
                holder.release();
                Rig.pass(settings.scaled(ROUND));
            }
        }
    }

    private static void writeLate(Rig rig, DrillSettings settings, Recipe recipe, boolean isFenced) throws IOException {
        Duration lease = settings.ttl().orElseThrow();
        try (LockScenario scenario = new LockScenario(rig, settings)) {
            LockClient paused = scenario.client(1);
            LockClient successor = scenario.client(2);
            paused.lock(recipe, lease);
            paused.stall();
            successor.lock(recipe, lease);
            successor.write(isFenced);
            Rig.pass(lease.dividedBy(4));
            successor.stopWithinLease();
            successor.release();
            paused.wake();
            Rig.pass(lease.dividedBy(10));
            paused.write(isFenced);
            Rig.pass(lease.dividedBy(10));
            paused.release();
        }
    }

    private static void fillCache(Rig rig, DrillSettings settings, Recipe recipe) throws IOException {
        RigNode server = rig.node(1).with("--maxmemory-policy", "volatile-lru");
        String entry = "x".repeat(ENTRY_BYTES);
        try (LockScenario scenario = new LockScenario(rig, settings)) {
            scenario.client(1).lock(recipe, LONG_LEASE);
            long startUs = rig.recorder().nowUs();
            server.call(
                    "CONFIG", "SET", "maxmemory", Long.toString(server.info().number("used_memory") + CACHE_BYTES));
            server.callMany(
                    FILLINGS * CACHE_BYTES / ENTRY_BYTES, i -> List.of("SET", "drill:cache:" + i, entry, "EX", "3600"));
            if (server.info().number("evicted_keys") == 0) {
                throw new IOException(server.name() + " has evicted nothing");
            }
            // The limit is lifted, because Redis counts the rivals' connections against it.
            server.call("CONFIG", "SET", "maxmemory", "0");
            rig.recorder().addSince(startUs, server.name(), Event.Kind.FAULT, "full", Event.NONE);
            scenario.contend(2, recipe, settings.ttl().orElseThrow(), settings.scaled(ROUND));
            scenario.client(1).stop();
            scenario.client(1).release();
        }
    }
}
