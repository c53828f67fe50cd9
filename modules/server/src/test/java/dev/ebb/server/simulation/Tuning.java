package dev.ebb.server.simulation;

import dev.ebb.base.settings.Thresholds;
import java.util.SplittableRandom;

/** One machine's directives and thresholds, as the seed has chosen them. They differ between the machines of a run. */
final class Tuning implements Thresholds {
    private static final String SMALL_PACKING = "--list-max-listpack-size 2 --hash-max-listpack-entries 2"
            + " --set-max-listpack-entries 2 --set-max-intset-entries 2 --zset-max-listpack-entries 2"
            + " --stream-node-max-entries 2";

    private final Guarantee durability;
    private final String arguments;
    private final long salt;
    private final boolean isFullScale;

    Tuning(Timeline time, boolean isFullScale) {
        durability = time.oneIn(3) ? Guarantee.ALWAYS : time.oneOf(Guarantee.values());
        salt = time.random().nextLong();
        this.isFullScale = isFullScale;
        arguments = String.join(
                " ",
                durability.arguments,
                "--databases " + Workload.DATABASES,
                "--save " + time.oneOf("1 10", "3 1", "3600 1"),
                "--stop-writes-on-bgsave-error " + time.oneOf("yes", "no"),
                "--rdbcompression " + time.oneOf("yes", "yes", "no", "no", "lz4"),
                "--rdb-dialect " + time.oneOf("redis", "valkey"),
                "--auto-aof-rewrite-min-size " + time.oneOf("1kb", "4kb", "64mb"),
                "--repl-backlog-size " + time.oneOf("16kb", "1mb"),
                "--repl-diskless-sync-delay " + time.oneOf(0, 0, 0, 1),
                "--repl-ping-replica-period 1 --repl-timeout 3 --shutdown-timeout 1 --latency-tracking no",
                "--replica-expired-reads " + time.oneOf("serve", "hide"),
                "--expire-strategy " + time.oneOf("periodic", "timer", "lazy", "lazy", "lazy"),
                "--hz " + time.oneOf(1, 10),
                "--expire-jitter-percent " + time.oneOf(0, 0, 50),
                "--maxmemory-policy "
                        + time.oneOf("allkeys-lru", "allkeys-lfu", "allkeys-random", "volatile-ttl", "noeviction"),
                time.oneOf("--list-max-listpack-size -2", SMALL_PACKING));
    }

    Guarantee durability() {
        return durability;
    }

    String arguments() {
        return arguments;
    }

    /** The choice depends on the name alone, so declaring a new threshold leaves a seed's others as they were. */
    @Override
    public int choose(String name, int least, int usual) {
        SplittableRandom random = new SplittableRandom(salt + name.hashCode());
        // Many paths need one limit to be tiny while another is not, so the two cases are about as likely.
        return switch (isFullScale ? 0 : random.nextInt(10)) {
            case 0, 1, 2 -> usual;
            // Every order of magnitude is as likely as any other.
            case 3, 4 -> least - 1 + (int) Math.pow(usual - least + 1.0, random.nextDouble());
            case 5 -> (int) Math.min(usual, random.nextLong(least, 4L * least + 4));
            default -> least;
        };
    }
}
