package dev.ebb.server.simulation;

import dev.ebb.base.settings.Thresholds;

/** One machine's directives and thresholds, as the seed has chosen them. They differ between the machines of a run. */
final class Tuning {
    private static final String SMALL_PACKING = "--list-max-listpack-size 2 --hash-max-listpack-entries 2"
            + " --set-max-listpack-entries 2 --set-max-intset-entries 2 --zset-max-listpack-entries 2"
            + " --stream-node-max-entries 2";

    private final Guarantee durability;
    private final String arguments;
    private final Thresholds thresholds;
    private final boolean keepsAllHistory;

    Tuning(Timeline time, boolean isFullScale, boolean hasRules) {
        durability = time.oneIn(3) ? Guarantee.ALWAYS : time.oneOf(Guarantee.values());
        thresholds = new SeededThresholds(time.random().nextLong(), isFullScale);
        String history = time.oneOf("0", "0", "1s", "1d");
        keepsAllHistory = history.equals("1d");
        arguments = String.join(
                " ",
                durability.arguments,
                "--databases " + Workload.DATABASES,
                "--save " + time.oneOf("1 10", "3 1", "3600 1"),
                "--stop-writes-on-bgsave-error " + time.oneOf("yes", "no"),
                "--rdbcompression " + time.oneOf("yes", "yes", "no", "no", "lz4"),
                "--rdb-dialect " + time.oneOf("redis", "valkey"),
                "--auto-aof-rewrite-min-size " + time.oneOf("1kb", "4kb", "64mb"),
                "--aof-keep-history " + history,
                "--repl-backlog-size " + time.oneOf("16kb", "1mb"),
                "--repl-diskless-sync-delay " + time.oneOf(0, 0, 0, 1),
                "--repl-diskless-load " + time.oneOf("on-empty-db", "flushdb", "disabled"),
                "--repl-ping-replica-period 1 --repl-timeout 3 --shutdown-timeout 1 --latency-tracking no",
                "--replica-expired-reads " + time.oneOf("serve", "hide"),
                "--expire-strategy " + time.oneOf("periodic", "timer", "lazy", "lazy", "lazy"),
                hasRules ? drawRules(time) : "--key-rule",
                "--hz " + time.oneOf(1, 10),
                "--expire-jitter-percent " + time.oneOf(0, 0, 50),
                "--maxmemory-policy "
                        + time.oneOf(
                                "allkeys-lru",
                                "allkeys-lfu",
                                "allkeys-random",
                                "volatile-ttl",
                                "noeviction",
                                "allkeys-adaptive",
                                "volatile-adaptive"),
                time.oneOf("--list-max-listpack-size -2", SMALL_PACKING));
    }

    boolean keepsAllHistory() {
        return keepsAllHistory;
    }

    /** The streams are among the keys of the random commands, which rename, expire, delete and overwrite them. */
    private static String drawRules(Timeline time) {
        return String.join(
                " --key-rule ",
                Orders.rules(""),
                time.oneOf("*:1", "string:*", "s*")
                        + time.oneOf(" ttl 1", " jitter 100", " ttl 2 jitter 0 expired-to stream:1"),
                time.oneOf("*", "*", "*:2")
                        + time.oneOf("", " ttl 1", " ttl 3")
                        + " expired-to "
                        + time.oneOf("stream:0", "stream:0 maxlen 3", "string:0", "hash:0", "list:0 maxlen 1"));
    }

    Guarantee durability() {
        return durability;
    }

    String arguments() {
        return arguments;
    }

    Thresholds thresholds() {
        return thresholds;
    }
}
