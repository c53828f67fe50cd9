package dev.ebb.server.config;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The directives of Redis and Valkey that Ebb lacks. Most can be ignored. Some ask for a guarantee that Ebb would not
 * give, so they refuse the start.
 */
public final class ForeignDirectives {
    /** Tuning for machinery that Ebb doesn't have, and switches for what it always or never does. */
    private static final String MEANINGLESS = """
    active-defrag-cycle-max active-defrag-cycle-min active-defrag-cycle-us active-defrag-ignore-bytes
    active-defrag-max-scan-fields active-defrag-threshold-lower active-defrag-threshold-upper active-expire-effort
    activedefrag activerehashing always-show-logo aof-load-corrupt-tail-max-size aof-rewrite-cpulist
    aof-rewrite-incremental-fsync aof-timestamp-enabled aof-use-rdb-preamble aof_rewrite_cpulist array-slice-size
    array-sparse-kmax array-sparse-kmin availability-zone bgsave-cpulist bgsave_cpulist bio-cpulist bio_cpulist
    cluster-allow-pubsubshard-when-down cluster-allow-reads-when-down cluster-allow-replica-migration
    cluster-announce-bus-port cluster-announce-client-ipv4 cluster-announce-client-ipv6 cluster-announce-client-port
    cluster-announce-client-tls-port cluster-announce-hostname cluster-announce-human-nodename cluster-announce-ip
    cluster-announce-port cluster-announce-tls-port cluster-blacklist-ttl cluster-compatibility-sample-ratio
    cluster-config-file cluster-config-save-behavior cluster-databases cluster-link-sendbuf-limit
    cluster-manual-failover-timeout cluster-migration-barrier cluster-node-timeout cluster-port
    cluster-preferred-endpoint-type cluster-replica-no-failover cluster-replica-validity-factor
    cluster-require-full-coverage cluster-slave-no-failover cluster-slave-validity-factor
    cluster-slot-migration-handoff-max-lag-bytes cluster-slot-migration-log-max-len
    cluster-slot-migration-write-pause-timeout cluster-slot-stats-enabled commandlog-large-reply-max-len
    commandlog-large-request-max-len commandlog-reply-larger-than commandlog-request-larger-than crash-log-enabled
    crash-memcheck-enabled daemonize disable-thp dual-channel-replication-enabled dynamic-hz enable-module-command
    events-per-io-thread extended-redis-compatibility hash-seed hide-user-data-from-log ignore-warnings io-threads
    io-threads-do-reads jemalloc-bg-thread key-memory-histograms lazyfree-lazy-eviction lazyfree-lazy-expire
    lazyfree-lazy-server-del lazyfree-lazy-user-del lazyfree-lazy-user-flush list-max-ziplist-entries
    list-max-ziplist-value locale-collate log-format log-timestamp-format lookahead lua-replicate-commands
    max-new-connections-per-cycle max-new-tls-connections-per-cycle maxmemory-eviction-tenacity mptcp oom-score-adj
    oom-score-adj-values prefetch-batch-max-size proc-title-template rdb-del-sync-files rdb-save-incremental-fsync
    rdb-version-check rdbchecksum rdma-bind rdma-completion-vector rdma-port rdma-rx-size repl-disable-tcp-nodelay
    repl-diskless-sync-max-replicas repl-mptcp replica-full-sync-buffer-limit
    replica-ignore-disk-write-errors replica-lazy-flush sanitize-dump-payload server-cpulist server_cpulist
    set-proc-title slave-lazy-flush slot-migration-max-failover-repl-bytes slowlog-entry-max-argc
    slowlog-entry-max-string-len supervised syslog-enabled syslog-facility
    syslog-ident tls-dh-params-file tls-session-cache-size tls-session-cache-timeout tls-session-caching
    vset-force-single-threaded-execution""";

    /**
     * A directive that asks for a guarantee which Ebb would not give.
     *
     * @param harmless the value that asks for no guarantee, or null if no value is safe to ignore
     */
    private record Promise(String name, @Nullable String harmless, String advice) {}

    private static final List<Promise> PROMISES = List.of(
            new Promise("bind-source-addr", "", "the OS chooses the source address of Ebb's connections"),
            new Promise("import-mode", "no", "keys would expire during the import. Use replicaof"),
            new Promise("loadmodule", null, "Ebb has no modules"),
            new Promise(
                    "propagation-error-behavior",
                    "ignore",
                    "Ebb logs such an error, counts it in unexpected_error_replies, and goes on"),
            new Promise("replica-ignore-maxmemory", "yes", "a replica never evicts"),
            new Promise("sentinel", null, "Ebb is no Sentinel. Run redis-sentinel with this file"),
            new Promise("shutdown-on-sigint", "default", "a signal acts as a plain SHUTDOWN"),
            new Promise("shutdown-on-sigterm", "default", "a signal acts as a plain SHUTDOWN"),
            new Promise("slave-ignore-maxmemory", "yes", "a replica never evicts"),
            new Promise("socket-mark-id", "0", "Ebb does not mark its packets"),
            new Promise(
                    "tls-auth-clients-user",
                    "off",
                    "a certificate does not choose a client's user. Have clients send AUTH"),
            new Promise("tls-auto-reload-interval", "0", "reload certificates with CONFIG SET tls-cert-file"),
            new Promise("unixsocketgroup", "", "put the socket in a setgid folder of that group"));

    private ForeignDirectives() {}

    /** What to know about a setting of Redis, if it asks for a guarantee that Ebb would not give. */
    public static Optional<String> adviceOn(String name, String value) {
        return PROMISES.stream()
                .filter(promise -> promise.name.equals(name) && !value.equalsIgnoreCase(promise.harmless))
                .map(Promise::advice)
                .findFirst();
    }

    static Stream<String> names() {
        return Stream.concat(
                Stream.of(MEANINGLESS.split("\\s+")), PROMISES.stream().map(Promise::name));
    }

    /**
     * Whether the setting is for a directive that Ebb lacks and can ignore.
     *
     * @throws ConfigException if Ebb lacks it and it is not safe to ignore
     */
    static boolean mayIgnore(Setting setting) throws ConfigException {
        for (Promise promise : PROMISES) {
            if (setting.is(promise.name) && !String.join(" ", setting.words()).equalsIgnoreCase(promise.harmless)) {
                throw new ConfigException(
                        setting.origin(),
                        "Ebb lacks '" + promise.name + "', and ignoring it would not be safe: " + promise.advice);
            }
        }
        return names().anyMatch(setting::is);
    }
}
