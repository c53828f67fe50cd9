package dev.ebb.sharding.directory;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.sharding.links.ShardLinks;
import java.util.List;

/**
 * A shard as this node routes to it.
 *
 * @param leader the last that was heard of, or else a member, which will redirect
 * @param epoch see {@link ShardRecord#epoch}
 */
public record ShardView(String id, List<PeerAddress> members, PeerAddress leader, SlotSet slots, long epoch) {
    public ShardLinks.Callee leaderAsCallee() {
        return new ShardLinks.Callee(leader, id);
    }

    ShardView withSlots(SlotSet newSlots) {
        return new ShardView(id, members, leader, newSlots, epoch);
    }
}
