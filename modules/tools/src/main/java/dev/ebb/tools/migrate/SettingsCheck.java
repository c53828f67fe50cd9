package dev.ebb.tools.migrate;

import dev.ebb.client.Info;
import dev.ebb.server.config.ForeignDirectives;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Warns of what will behave differently after the move. No setting is copied, so none of this stops it. */
final class SettingsCheck {
    /** The settings that both servers have, and that clients would notice. */
    private static final List<String> NOTICEABLE = List.of(
            "maxmemory",
            "maxmemory-policy",
            "appendonly",
            "appendfsync",
            "save",
            "notify-keyspace-events",
            "min-replicas-to-write",
            "proto-max-bulk-len",
            "timeout");

    /** Settings that Ebb lacks, with the value that means that nobody has asked for anything. */
    private static final Map<String, String> LACKING = Map.of(
            "activedefrag", "no",
            "io-threads", "1",
            "daemonize", "no",
            "supervised", "no",
            "syslog-enabled", "no",
            "oom-score-adj", "no",
            "locale-collate", "",
            "active-expire-effort", "1");

    private final MigrationServer to;
    private final Map<String, String> ofTo;
    private final CheckResults results;

    SettingsCheck(MigrationServer to, CheckResults results) throws IOException {
        this.to = to;
        this.results = results;
        ofTo = to.settings();
    }

    void run(List<MigrationServer> shards) throws IOException {
        if ("serve".equals(ofTo.get("replica-expired-reads")) && !"timer".equals(ofTo.get("expire-strategy"))) {
            results.warn("An Ebb replica serves an expired key until its primary deletes it, which can take minutes."
                    + " If clients read from replicas, set `replica-expired-reads hide` or `expire-strategy timer`.");
        }
        for (MigrationServer shard : shards) {
            compareSettings(shard.settings());
            checkNeighbours(shard);
            Info memory = shard.info("memory");
            if (memory.has("number_of_cached_scripts") && memory.number("number_of_cached_scripts") > 0) {
                results.warn("FROM's cached scripts do not move. Clients that send EVALSHA must answer NOSCRIPT"
                        + " by loading the script again.");
            }
            long maxmemory = Long.parseLong(ofTo.getOrDefault("maxmemory", "0"));
            if (maxmemory > 0 && memory.number("used_memory") > maxmemory) {
                results.warn("FROM uses more memory than TO's maxmemory, so its data may not fit.");
            }
        }
    }

    private void compareSettings(Map<String, String> ofFrom) throws IOException {
        if (ofFrom.isEmpty()) {
            results.warn("FROM does not answer CONFIG GET, so compare its settings with TO's yourself.");
        }
        // A consensus group always logs its writes, and has no use for these settings.
        boolean isGroup = to.isGroupMember();
        for (String name : NOTICEABLE) {
            String theirs = ofFrom.get(name);
            String ours = ofTo.get(name);
            boolean isMoot = isGroup && name.matches("append.*|save|min-replicas.*");
            if (theirs != null && ours != null && !theirs.equals(ours) && !isMoot) {
                results.warn(name + " is '" + theirs + "' on FROM and '" + ours + "' on TO. Settings are not copied.");
            }
        }
        if (Long.parseLong(ofFrom.getOrDefault("databases", "0"))
                > Long.parseLong(ofTo.getOrDefault("databases", "0"))) {
            results.warn("TO has fewer databases than FROM, so clients cannot SELECT the last ones.");
        }
        new TreeMap<>(ofFrom).forEach((name, value) -> {
            if (!LACKING.getOrDefault(name, value).equals(value)) {
                results.warn("Ebb lacks the setting " + name + ", which is '" + value + "' on FROM.");
            }
            ForeignDirectives.adviceOn(name, value)
                    .ifPresent(advice -> results.warn(
                            "Ebb lacks the setting " + name + ", which is '" + value + "' on FROM: " + advice + "."));
        });
    }

    private void checkNeighbours(MigrationServer shard) throws IOException {
        ReplicationStatus status = shard.replication();
        int others = status.replicas().size() - (to.replication().follows(status) ? 1 : 0);
        if (others > 0) {
            results.warn(shard + " has " + others + " other " + (others == 1 ? "replica" : "replicas")
                    + ", which will go on following it and not TO.");
        }
    }
}
