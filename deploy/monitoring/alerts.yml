groups:
  - name: ebb
    rules:
      - alert: EbbDown
        expr: up{job="ebb"} == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} does not answer. See its log."
      - alert: EbbCannotPersist
        expr: redis_aof_last_write_status == 0 or redis_rdb_last_bgsave_status == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot write its files. Check the disk."
      - alert: EbbFsyncIsLate
        expr: ebb_aof_unsynced_age_seconds > 10
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has writes that a power cut would lose. Check the disk, and appendfsync."
      - alert: EbbReplicaIsCutOff
        expr: redis_master_link_up == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} has no primary, so its data and its expired keys grow stale."
      - alert: EbbReplicaLags
        expr: ebb_replica_lag_seconds > 5
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has a replica far behind, so a failover would lose writes."
      - alert: EbbReplicaHasDiverged
        expr: increase(redis_unexpected_error_replies[10m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} could not apply a command of its primary's. See its log."
      - alert: EbbServesExpiredKeys
        expr: rate(ebb_expired_reads_served_total[5m]) > 0 and ebb_overdue_oldest_age_seconds > 10
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} serves keys long past their deadline. Consider expire-strategy timer, or replica-expired-reads hide."
      - alert: EbbIsNearlyFull
        expr: redis_memory_used_bytes / (redis_memory_max_bytes > 0) > 0.9 and on (job, instance) redis_instance_info{maxmemory_policy="noeviction"}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} will soon refuse writes. Raise maxmemory."
      - alert: EbbRejectsConnections
        expr: increase(redis_rejected_connections_total[5m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} turns clients away. Check maxclients and protected-mode."
      - alert: EbbKeepsElecting
        expr: delta(ebb_consensus_term[10m]) > 3
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has seen several elections in ten minutes. Check the network and the disks."
      - alert: EbbKnowsNoLeader
        expr: ebb_consensus_members unless on (job, instance) ebb_consensus_member_info{role="leader"}
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} knows no leader. Unless another member does, its group takes no writes. See CONSENSUS STATUS."
      - alert: EbbMemberIsSilent
        expr: ebb_consensus_member_last_contact_seconds > 10 and on (job, instance) redis_instance_info{role="master"}
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "The leader {{ $labels.instance }} does not hear from {{ $labels.member }}, so its group can bear one failure less."
      - alert: EbbMemberIsUnfit
        expr: max by (job, instance, member) (ebb_consensus_member_info{state!~"fit|silent"}) and on (job, instance) redis_instance_info{role="master"}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.member }} answers, but can neither serve nor take the lead. See CONSENSUS STATUS."
      - alert: EbbMemberLags
        expr: ebb_consensus_member_lag_entries > 1000 and on (job, instance) redis_instance_info{role="master"}
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.member }} is far behind its leader, so its reads are stale. Check its disk and its network."
      - alert: EbbMemberHasDamagedFolder
        expr: max by (job, member) (ebb_consensus_member_damaged_folder) == 1
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.member }} has set a damaged folder aside. Check its disk, and remove the folder once the member is fit."
      - alert: EbbSettingsDiffer
        expr: ebb_consensus_differing_setting and on (job, instance) redis_instance_info{role="master"}
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "A member differs from its leader {{ $labels.instance }} in {{ $labels.directive }}, so a failover would change that."
      - alert: EbbShardIsDown
        expr: max by (job) (ebb_shards_down and on (job, instance) ebb_shard_slots{shard!="-1"}) > 0
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: "A node hears no leader of some shard, whose slots may not be served. See `ebb shards status`."
      - alert: EbbMovesKeepAborting
        expr: sum by (job) (increase(ebb_shard_moves_aborted_total[10m])) > 3
        labels:
          severity: warning
        annotations:
          summary: "Several moves of slots were aborted in ten minutes. `ebb shards status` says why."
      - alert: EbbShardJobFailed
        expr: max by (job) (ebb_shard_job_failed) == 1
        labels:
          severity: warning
        annotations:
          summary: "The last job that moves slots has failed, and is not tried again. `ebb shards status` says why."
