package dev.ebb.it.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.redisson.Redisson;
import org.redisson.api.RFencedLock;
import org.redisson.api.RLock;
import org.redisson.api.RMapCache;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

class RedissonIT {
    private static final long LEASE_MS = 3000;
    private static final long ANN = 1;
    private static final long BOB = 2;
    private static final long CAT = 3;

    @RegisterExtension
    final Processes processes = new Processes();

    private Server server;
    private RedissonClient redisson;

    @BeforeEach
    void connect() {
        server = processes.embedded().start();
        Config config =
                new Config().setLockWatchdogTimeout(LEASE_MS).setNettyThreads(2).setThreads(2);
        config.useSingleServer()
                .setAddress("redis://" + server.address())
                .setConnectionMinimumIdleSize(1)
                .setTimeout((int) Patience.LIMIT.toMillis());
        redisson = Redisson.create(config);
    }

    @AfterEach
    void disconnect() {
        redisson.shutdown(0, 5, TimeUnit.SECONDS);
    }

    @Test
    void theWatchdogRenewsALockAndItsReleaseWakesTheNextHolder() {
        RLock lock = redisson.getLock("order");
        done(lock.lockAsync(ANN));
        long firstDeadlineMs = server.client().pexpireTime("order");
        CompletionStage<Void> bob = lock.lockAsync(BOB);

        Patience.await("a renewal").until(() -> server.client().pexpireTime("order") > firstDeadlineMs);
        assertThat(lock.isHeldByThread(ANN)).isTrue();
        done(lock.unlockAsync(ANN));

        done(bob);
        assertThat(lock.isHeldByThread(BOB)).isTrue();
    }

    @Test
    void aFairLockGoesToItsWaitersInOrder() {
        RLock lock = redisson.getFairLock("turn");
        done(lock.lockAsync(ANN));
        CompletionStage<Void> bob = lock.lockAsync(BOB);
        Patience.await("one waiter").until(() -> server.client().llen("redisson_lock_queue:{turn}") == 1);
        CompletionStage<Void> cat = lock.lockAsync(CAT);
        Patience.await("two waiters").until(() -> server.client().llen("redisson_lock_queue:{turn}") == 2);

        done(lock.unlockAsync(ANN));
        done(bob);
        assertThat(cat.toCompletableFuture()).isNotDone();
        done(lock.unlockAsync(BOB));
        done(cat);
    }

    @Test
    void aFencedLockCountsItsHolders() {
        RFencedLock lock = redisson.getFencedLock("ledger");
        long first = lock.lockAndGetToken();
        lock.unlock();

        assertThat(lock.lockAndGetToken()).isEqualTo(first + 1);
    }

    @Test
    void aRateLimiterGivesOnlyItsPermits() {
        RRateLimiter limiter = redisson.getRateLimiter("api");
        limiter.trySetRate(RateType.OVERALL, 5, Duration.ofHours(1));

        assertThat(List.of(limiter.tryAcquire(3), limiter.tryAcquire(3), limiter.tryAcquire(2), limiter.tryAcquire()))
                .containsExactly(true, false, true, false);
    }

    @Test
    void mapCachesExpireEntriesOneByOne() {
        RMapCache<String, String> scripted = redisson.getMapCache("scripted");
        scripted.put("code", "1234", 50, TimeUnit.MILLISECONDS);
        scripted.put("name", "ann", 1, TimeUnit.HOURS);
        var byFieldTtl = redisson.<String, String>getMapCacheNative("native");
        byFieldTtl.put("code", "1234", Duration.ofMillis(50));
        byFieldTtl.put("name", "ann", Duration.ofHours(1));

        Patience.await("the codes to expire")
                .until(() -> scripted.get("code") == null && byFieldTtl.get("code") == null);

        assertThat(List.of(scripted.get("name"), byFieldTtl.get("name"))).containsOnly("ann");
    }

    private static void done(CompletionStage<?> step) {
        assertThat(step).succeedsWithin(Patience.LIMIT);
    }
}
