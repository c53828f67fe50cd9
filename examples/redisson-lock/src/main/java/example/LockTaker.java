package example;

import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.client.RedisException;
import org.redisson.config.BaseConfig;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;

/** Takes one lock again and again, and prints each hold as a line of the drill's history. */
public final class LockTaker {
    private static final long LEASE_MS = 1000;
    private static final long WORK_MS = 100;
    private static final int TIMEOUT_MS = 3000;
    private static final String HOLD = """
            {"client":"%s","op":"hold","key":"%s","start_ms":%s,"end_ms":%s}""";

    private LockTaker() {}

    public static void main(String[] arguments) throws InterruptedException {
        RLock lock = Redisson.create(config()).getLock(System.getenv("EBB_KEY_PREFIX") + "invoice");
        // A blank line tells --wait-for-clients that this client has connected.
        System.out.println();
        while (true) {
            try {
                holdOnce(lock);
            } catch (RedisException | IllegalStateException | IllegalMonitorStateException e) {
                // Errors are to be expected during a fault.
                System.err.println(e);
            }
            Thread.sleep(ThreadLocalRandom.current().nextLong(20, 50));
        }
    }

    private static void holdOnce(RLock lock) throws InterruptedException {
        long askedMs = System.currentTimeMillis();
        if (!lock.tryLock(0, LEASE_MS, TimeUnit.MILLISECONDS)) {
            return;
        }
        long grantedMs = System.currentTimeMillis();
        Thread.sleep(WORK_MS);
        // The lease may have begun as soon as the request was sent, so it is counted from then.
        long endMs = Math.min(System.currentTimeMillis(), askedMs + LEASE_MS);
        if (grantedMs < endMs) {
            System.out.println(HOLD.formatted(System.getenv("EBB_CLIENT"), lock.getName(), grantedMs, endMs));
        }
        lock.unlock();
    }

    private static Config config() {
        String mode = System.getenv("EBB_MODE");
        String user = System.getenv("EBB_USER").isEmpty() ? null : System.getenv("EBB_USER");
        String password = System.getenv("EBB_PASSWORD").isEmpty() ? null : System.getenv("EBB_PASSWORD");
        Config config = new Config().setUsername(user).setPassword(password);
        BaseConfig<?> servers = switch (mode) {
            case "replication" ->
                config.useSingleServer().setAddress(urls("EBB_PRIMARY").get(0));
            case "cluster" ->
                config.useClusterServers()
                        .setReadMode(ReadMode.MASTER)
                        .addNodeAddress(urls("EBB_NODES").toArray(String[]::new));
            default ->
                config.useSentinelServers()
                        .setMasterName(System.getenv("EBB_SENTINEL_NAME"))
                        .setSentinelUsername(mode.equals("consensus") ? user : null)
                        .setSentinelPassword(mode.equals("consensus") ? password : null)
                        .setReadMode(ReadMode.MASTER)
                        .addSentinelAddress(urls("EBB_SENTINELS").toArray(String[]::new));
        };
        servers.setTimeout(TIMEOUT_MS);
        return config;
    }

    private static List<String> urls(String variable) {
        return Stream.of(System.getenv(variable).split(","))
                .map(address -> "redis://" + address)
                .toList();
    }
}
