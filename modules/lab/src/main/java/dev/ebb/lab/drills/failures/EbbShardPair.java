package dev.ebb.lab.drills.failures;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.client.Client;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import dev.ebb.lab.shards.ShardAdmin;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** A group of three, which also keeps the map, and a group of one. Slots move as by {@code ebb shards move}. */
final class EbbShardPair implements ShardPair {
    private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(5);

    private final List<RigNode> nodes;
    private final ConsensusGroup group;
    private final ShardAdmin admin;

    /** Starts them, with this value of {@code consensus-acknowledge}. */
    EbbShardPair(Rig rig, String acknowledge) throws IOException {
        nodes = rig.shardGroups();
        nodes.forEach(node -> node.with("--consensus-acknowledge", acknowledge));
        RigNode single = nodes.get(3);
        single.launch();
        group = new ConsensusGroup(rig, nodes.subList(0, 3));
        Rig.await(single.name() + " to lead", () -> single.says("role", "master"));
        admin = ShardAdmin.create(
                List.of(group.leader().address(), single.address()), EbbShardPair::dial, Rig.PATIENCE, line -> {});
    }

    @Override
    public List<RigNode> nodes() {
        return nodes;
    }

    @Override
    public void beginMove(SlotSet slots, int target) throws IOException {
        admin.start(admin.planMove(slots, target));
    }

    /** It only waits, since the cluster has to take up an interrupted move by itself. */
    @Override
    public void finishMove(SlotSet slots, int target) throws IOException {
        admin.awaitIdle();
        if (!admin.planMove(slots, target).isEmpty()) {
            throw new IOException("the job has ended, but shard " + target + " lacks some of the slots " + slots);
        }
    }

    @Override
    public NodeFault.Strike failOver(NodeFault fault) throws IOException {
        NodeFault.Strike strike = group.strikeLeader(fault);
        group.awaitLeader();
        return strike;
    }

    @Override
    public void awaitWhole() throws IOException {
        group.awaitWhole();
    }

    private static Client dial(String address) throws IOException {
        int port = Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
        return Client.connect(Loopback.HOST, port, REPLY_TIMEOUT);
    }
}
