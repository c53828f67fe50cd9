package dev.ebb.metrics;

import java.util.List;
import java.util.stream.Stream;

/**
 * A metric, and the field of INFO that it comes from.
 *
 * @param unit how many of the field's units make one of the metric's
 */
record Metric(String name, String field, double unit) {
    static final double MILLIS = 1e3;
    static final double MICROS = 1e6;

    /** Under the same name in INFO and, after {@code redis_}, in redis_exporter. */
    private static final String KEPT = """
    active_defrag_running allocator_frag_ratio aof_buffer_length aof_delayed_fsync aof_enabled aof_last_bgrewrite_status
    aof_last_write_status aof_pending_bio_fsync aof_pending_rewrite aof_rewrite_in_progress aof_rewrite_scheduled
    blocked_clients clients_in_timeout_table cluster_enabled connected_clients connected_slaves lazyfree_pending_objects
    master_repl_offset mem_clients_slaves mem_fragmentation_bytes mem_fragmentation_ratio number_of_cached_scripts
    process_id pubsub_channels pubsub_patterns rdb_bgsave_in_progress rdb_changes_since_last_save rdb_last_bgsave_status
    repl_backlog_first_byte_offset second_repl_offset slave_priority total_error_replies tracking_clients
    tracking_total_items tracking_total_keys tracking_total_prefixes unexpected_error_replies uptime_in_seconds""";

    /** Those that need no label. Whatever redis_exporter has no name for starts with {@code ebb_}. */
    static final List<Metric> PLAIN = Stream.concat(
                    Stream.of(KEPT.split("\\s+")).map(field -> new Metric("redis_" + field, field)),
                    Stream.of(
                            new Metric("redis_allocator_active_bytes", "allocator_active"),
                            new Metric("redis_allocator_allocated_bytes", "allocator_allocated"),
                            new Metric("redis_aof_base_size_bytes", "aof_base_size"),
                            new Metric("redis_aof_current_rewrite_duration_sec", "aof_current_rewrite_time_sec"),
                            new Metric("redis_aof_current_size_bytes", "aof_current_size"),
                            new Metric("redis_aof_last_rewrite_duration_sec", "aof_last_rewrite_time_sec"),
                            new Metric("redis_commands_processed_total", "total_commands_processed"),
                            new Metric("redis_config_maxclients", "maxclients"),
                            new Metric("redis_config_maxmemory", "maxmemory"),
                            new Metric("redis_connections_received_total", "total_connections_received"),
                            new Metric("redis_cpu_sys_seconds_total", "used_cpu_sys"),
                            new Metric("redis_cpu_user_seconds_total", "used_cpu_user"),
                            new Metric("redis_evicted_keys_total", "evicted_keys"),
                            new Metric("redis_expired_keys_total", "expired_keys"),
                            new Metric("redis_expired_time_cap_reached_total", "expired_time_cap_reached_count"),
                            new Metric("redis_keyspace_hits_total", "keyspace_hits"),
                            new Metric("redis_keyspace_misses_total", "keyspace_misses"),
                            new Metric("redis_loading_dump_file", "loading"),
                            new Metric("redis_memory_max_bytes", "maxmemory"),
                            new Metric("redis_memory_used_bytes", "used_memory"),
                            new Metric("redis_memory_used_lua_bytes", "used_memory_lua"),
                            new Metric("redis_memory_used_peak_bytes", "used_memory_peak"),
                            new Metric("redis_memory_used_rss_bytes", "used_memory_rss"),
                            new Metric("redis_net_input_bytes_total", "total_net_input_bytes"),
                            new Metric("redis_net_output_bytes_total", "total_net_output_bytes"),
                            new Metric("redis_rdb_current_bgsave_duration_sec", "rdb_current_bgsave_time_sec"),
                            new Metric("redis_rdb_last_bgsave_duration_sec", "rdb_last_bgsave_time_sec"),
                            new Metric("redis_rdb_last_save_timestamp_seconds", "rdb_last_save_time"),
                            new Metric("redis_rejected_connections_total", "rejected_connections"),
                            new Metric("redis_repl_backlog_history_bytes", "repl_backlog_histlen"),
                            new Metric("redis_repl_backlog_is_active", "repl_backlog_active"),
                            new Metric("redis_replica_partial_resync_accepted", "sync_partial_ok"),
                            new Metric("redis_replica_partial_resync_denied", "sync_partial_err"),
                            new Metric("redis_replica_resyncs_full", "sync_full"),
                            new Metric("redis_replication_backlog_bytes", "repl_backlog_size"),
                            new Metric("redis_slowlog_length", "slowlog_len"),
                            new Metric("ebb_replica_data_incomplete", "replica_data_incomplete"),
                            new Metric("ebb_aof_history_size_bytes", "aof_history_size"),
                            new Metric("ebb_aof_last_fsync_age_seconds", "aof_last_fsync_age_ms", MILLIS),
                            new Metric("ebb_aof_unsynced_age_seconds", "aof_unsynced_age_ms", MILLIS),
                            new Metric("ebb_consensus_applied_index", "consensus_applied_index"),
                            new Metric("ebb_consensus_commit_index", "consensus_commit_index"),
                            new Metric("ebb_consensus_members", "consensus_members"),
                            new Metric("ebb_consensus_term", "consensus_term"),
                            new Metric("ebb_expired_fields_total", "expired_subkeys"),
                            new Metric("ebb_expired_reads_served_total", "expired_reads_served"),
                            new Metric("ebb_jvm_heap_used_bytes", "jvm_heap_used"),
                            new Metric("ebb_shard_job_failed", "shard_job_failed"),
                            new Metric("ebb_shard_job_running", "shard_job_running"),
                            new Metric("ebb_shard_job_slots_left", "shard_job_slots_left"),
                            new Metric("ebb_shard_last_hold_seconds", "shard_last_hold_ms", MILLIS),
                            new Metric("ebb_shard_map_epoch", "shard_map_epoch"),
                            new Metric("ebb_shard_move_keys", "shard_move_keys"),
                            new Metric("ebb_shard_move_keys_sent", "shard_move_keys_sent"),
                            new Metric("ebb_shard_move_slots", "shard_move_slots"),
                            new Metric("ebb_shard_moves_aborted_total", "shard_moves_aborted"),
                            new Metric("ebb_shard_moves_released_total", "shard_moves_released"),
                            new Metric("ebb_shards_down", "shards_down"),
                            new Metric("ebb_shards_known", "shards_known"),
                            new Metric("ebb_overdue_keys", "overdue_keys"),
                            new Metric("ebb_overdue_oldest_age_seconds", "overdue_oldest_age_ms", MILLIS)))
            .toList();

    /** Labelled with the primary's address. */
    static final List<Metric> OF_LINK = List.of(
            new Metric("redis_master_last_io_seconds_ago", "master_last_io_seconds_ago"),
            new Metric("redis_master_link_up", "master_link_status"),
            new Metric("redis_master_sync_in_progress", "master_sync_in_progress"),
            new Metric("redis_slave_repl_offset", "slave_repl_offset"));

    /** Labelled with the number of this node's shard. */
    static final List<Metric> OF_SHARD =
            List.of(new Metric("ebb_shard_keys", "shard_keys"), new Metric("ebb_shard_slots", "shard_slots"));

    // The rest come from the parts of a field such as db0:keys=1,expires=0.

    static final List<Metric> OF_DATABASE = List.of(
            new Metric("redis_db_avg_ttl_seconds", "avg_ttl", MILLIS),
            new Metric("redis_db_keys", "keys"),
            new Metric("redis_db_keys_expiring", "expires"));

    static final List<Metric> OF_COMMAND = List.of(
            new Metric("redis_commands_duration_seconds_total", "usec", MICROS),
            new Metric("redis_commands_failed_calls_total", "failed_calls"),
            new Metric("redis_commands_rejected_calls_total", "rejected_calls"),
            new Metric("redis_commands_total", "calls"));

    static final List<Metric> OF_ERROR = List.of(new Metric("redis_errors_total", "count"));

    static final List<Metric> OF_REPLICA = List.of(
            new Metric("redis_connected_slave_lag_seconds", "lag"),
            new Metric("redis_connected_slave_offset_bytes", "offset"),
            new Metric("ebb_replica_lag_seconds", "lag_ms", MILLIS));

    /** Labelled with the member of a consensus group that they describe. */
    static final List<Metric> OF_MEMBER = List.of(
            new Metric("ebb_consensus_member_damaged_folder", "damaged_folder"),
            new Metric("ebb_consensus_member_lag_entries", "lag"),
            new Metric("ebb_consensus_member_last_contact_seconds", "last_contact_ms", MILLIS));

    Metric(String name, String field) {
        this(name, field, 1);
    }

    double valueOf(String text) {
        return switch (text) {
            case "ok", "up" -> 1;
            case "err", "down" -> 0;
            default -> Double.parseDouble(text) / unit;
        };
    }
}
