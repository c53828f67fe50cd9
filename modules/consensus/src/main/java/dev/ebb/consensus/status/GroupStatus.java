package dev.ebb.consensus.status;

import java.util.List;
import java.util.Optional;

/**
 * The group at one moment, as this node sees it.
 *
 * @param members in the order of their names. This node is among them even if it has yet to join.
 */
public record GroupStatus(MemberStatus self, List<MemberStatus> members) {
    /** The leader to send clients to. A node that is cut off has none, even while its Raft still names one. */
    public Optional<MemberStatus> leader() {
        return members.stream()
                .filter(member -> member.leads() && !member.isSilent() && hearsMajority())
                .findFirst();
    }

    public List<MemberStatus> followers() {
        return members.stream().filter(member -> !member.leads()).toList();
    }

    /** What Redis's clients and tools know as connected replicas. */
    public List<MemberStatus> fitFollowers() {
        return followers().stream().filter(MemberStatus::isFit).toList();
    }

    private boolean hearsMajority() {
        return members.stream().filter(member -> !member.isSilent()).count() > members.size() / 2;
    }
}
