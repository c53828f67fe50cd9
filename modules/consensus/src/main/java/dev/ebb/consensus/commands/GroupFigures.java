package dev.ebb.consensus.commands;

import dev.ebb.base.stats.Report;
import dev.ebb.consensus.log.SharedLog;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.roles.HandOver;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.replication.link.Address;
import java.util.Objects;
import java.util.Optional;

/** INFO's replication section, in which the leader is the primary and a log index is the offset. */
public record GroupFigures(GroupView group, Raft raft, HandOver handOver) {
    public void report(Report report) {
        report.field("role", group.isLeading() ? "master" : "slave");
        if (!group.isLeading()) {
            Optional<Address> leader = group.leader().map(PeerAddress::address);
            report.field("master_host", leader.map(Address::host).orElse("?"))
                    .field("master_port", leader.map(Address::port).orElse(0))
                    .field("master_link_status", group.isInStep() ? "up" : "down")
                    .field("slave_repl_offset", group.appliedIndex());
        }
        SharedLog.Checkpoint checkpoint = raft.checkpoint();
        report.field("connected_slaves", group.liveFollowers().size())
                .field("master_failover_state", handOver.isUnderWay() ? "failover-in-progress" : "no-failover")
                .field("consensus_last_failover_error", handOver.lastFailure().orElse(""))
                // Tools compare offsets only under equal ids, and a group has one history.
                .field("master_replid", "c".repeat(40))
                .field("master_repl_offset", group.appliedIndex())
                .field("consensus_term", group.term())
                .field("consensus_leader", Objects.toString(group.leaderName(), ""))
                .field("consensus_members", group.members().size())
                .field("consensus_commit_index", raft.committedIndex())
                .field("consensus_applied_index", group.appliedIndex())
                .field("consensus_snapshot_index", checkpoint == null ? -1 : checkpoint.index());
    }
}
