package dev.ebb.consensus.commands;

import dev.ebb.base.stats.Report;
import dev.ebb.consensus.log.SharedLog;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.roles.HandOver;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.consensus.status.GroupStatus;
import dev.ebb.consensus.status.MemberStatus;
import dev.ebb.replication.link.Address;
import java.util.List;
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
        GroupStatus status = group.survey();
        reportReplicas(report, group.isLeading() ? status.fitFollowers() : List.of());
        report.field("master_failover_state", handOver.isUnderWay() ? "failover-in-progress" : "no-failover")
                .field(
                        "consensus_last_failover_error",
                        asPlainValue(handOver.lastFailure().orElse("")))
                // Tools compare offsets only under equal ids, and a group has one history.
                .field("master_replid", "c".repeat(40))
                .field("master_repl_offset", group.appliedIndex())
                .field("consensus_term", group.term())
                .field("consensus_leader", Objects.toString(group.leaderName(), ""))
                .field("consensus_members", group.members().size())
                .field("consensus_commit_index", raft.committedIndex())
                .field("consensus_applied_index", group.appliedIndex())
                .field("consensus_snapshot_index", checkpoint == null ? -1 : checkpoint.index())
                .field("consensus_state", status.self().state());
        reportMembers(report, status.members());
    }

    private static void reportReplicas(Report report, List<MemberStatus> followers) {
        report.field("connected_slaves", followers.size());
        for (int i = 0; i < followers.size(); i++) {
            MemberStatus follower = followers.get(i);
            report.field(
                    "slave" + i,
                    "ip=" + follower.host() + ",port=" + follower.port() + ",state=online,offset="
                            + follower.appliedIndex() + ",lag=" + follower.lastContactMs() / 1000);
        }
    }

    private static void reportMembers(Report report, List<MemberStatus> members) {
        for (int i = 0; i < members.size(); i++) {
            MemberStatus member = members.get(i);
            report.field(
                    "consensus_member" + i,
                    "name=" + member.name() + ",role=" + member.role() + ",state=" + member.state() + ",lag="
                            + member.lagEntries() + ",last_contact_ms=" + member.lastContactMs() + ",damaged_folder="
                            + (member.hasDamagedFolder() ? 1 : 0));
        }
    }

    /** Clients take a value with commas or equals signs for a list of parts, and a backslash for an escape. */
    static String asPlainValue(String text) {
        return text.replace(',', ';').replaceAll("[=\\\\\\p{Cntrl}]", " ");
    }
}
