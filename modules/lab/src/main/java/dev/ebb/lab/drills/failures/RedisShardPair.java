package dev.ebb.lab.drills.failures;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.client.Info;
import dev.ebb.client.Polling;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.history.Event;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A real Redis Cluster: a primary with a replica, a second primary, and a third with one slot, without whose vote there
 * would be no failover. Slots move with SETSLOT and MIGRATE, as {@code redis-cli --cluster reshard} moves them.
 */
final class RedisShardPair implements ShardPair {
    /** The same as Ebb's election time-out. Redis's default of 15 s would lose far more. */
    private static final String NODE_TIMEOUT_MS = "1000";

    private static final String KEYS_PER_BATCH = "1000";
    private static final String MIGRATE_TIMEOUT_MS = "5000";

    private final Rig rig;
    private final List<RigNode> nodes;
    private final Map<RigNode, String> ids = new HashMap<>();
    private final RigNode second;
    private RigNode primary;
    private RigNode replica;

    /** Starts them. */
    RedisShardPair(Rig rig) throws IOException {
        this.rig = rig;
        nodes = rig.redisClusterNodes();
        primary = nodes.get(0);
        replica = nodes.get(1);
        RigNode voter = nodes.get(2);
        second = nodes.get(3);
        nodes.forEach(node -> node.with("--save", "", "--cluster-node-timeout", NODE_TIMEOUT_MS));
        rig.start(nodes.toArray(RigNode[]::new));
        for (RigNode node : nodes) {
            ids.put(node, node.call("CLUSTER", "MYID").text());
            node.call("CLUSTER", "SET-CONFIG-EPOCH", Integer.toString(ids.size()));
        }
        primary.call("CLUSTER", "ADDSLOTSRANGE", "0", "8191");
        second.call("CLUSTER", "ADDSLOTSRANGE", "8192", "16382");
        voter.call("CLUSTER", "ADDSLOTS", "16383");
        for (RigNode node : nodes.subList(1, nodes.size())) {
            node.call(
                    "CLUSTER",
                    "MEET",
                    Loopback.HOST,
                    Integer.toString(primary.linkPort()),
                    Integer.toString(rig.busLinkPort(primary)));
        }
        attachReplica();
    }

    @Override
    public List<RigNode> nodes() {
        return nodes;
    }

    @Override
    public void beginMove(SlotSet slots, int target) throws IOException {
        RigNode from = primaryOf(1 - target);
        RigNode to = primaryOf(target);
        // A primary that takes a slot picks a new epoch by itself, which wins only if it has heard of the latest.
        awaitAgreement(List.of(from, to));
        for (int slot : slots.stream().toArray()) {
            setSlot(to, slot, "IMPORTING", from);
            setSlot(from, slot, "MIGRATING", to);
        }
    }

    /** A promoted replica knows nothing of the move, so the slots are opened again, as an operator would have to. */
    @Override
    public void finishMove(SlotSet slots, int target) throws IOException {
        if (target == 1) {
            // An importing node ignores news of the slot's owner, and would stay down for as long as the old one is.
            for (int slot : slots.stream().toArray()) {
                setSlot(second, slot, "NODE", primary);
            }
        }
        beginMove(slots, target);
        RigNode from = primaryOf(1 - target);
        RigNode to = primaryOf(target);
        for (int slot : slots.stream().toArray()) {
            migrateKeys(slot, from, to);
            setSlot(to, slot, "NODE", to);
            setSlot(from, slot, "NODE", to);
        }
    }

    @Override
    public NodeFault.Strike failOver(NodeFault fault) throws IOException {
        RigNode victim = primary;
        RigNode heir = replica;
        NodeFault.Strike strike = fault.strike(rig, victim);
        Rig.await(heir.name() + " to be promoted", () -> heir.says("role", "master"));
        rig.recorder().addNow(heir.name(), Event.Kind.REPAIR, "promoted", Event.NONE);
        primary = heir;
        replica = victim;
        return strike;
    }

    @Override
    public void awaitWhole() throws IOException {
        Rig.await(replica.name() + " to step down", () -> replica.says("role", "slave"));
        // It follows whichever primary took its last slot, and that may have been the move's target.
        attachReplica();
    }

    private RigNode primaryOf(int shard) {
        return shard == 0 ? primary : second;
    }

    private void attachReplica() throws IOException {
        if (!replica.says("master_port", Integer.toString(primary.linkPort()))) {
            insist(replica, "CLUSTER", "REPLICATE", idOf(primary));
        }
        Rig.await(replica.name() + " to be in sync", () -> replica.says("master_link_status", "up"));
        for (RigNode node : nodes) {
            Rig.await(node.name() + " to know the replica", () -> knowsReplica(node));
        }
        awaitAgreement(nodes);
    }

    private boolean knowsReplica(RigNode node) {
        try {
            return !node.call("CLUSTER", "REPLICAS", idOf(primary)).items().isEmpty();
        } catch (IOException e) {
            return false;
        }
    }

    private void migrateKeys(int slot, RigNode from, RigNode to) throws IOException {
        while (true) {
            List<Reply> keys = from.call("CLUSTER", "GETKEYSINSLOT", Integer.toString(slot), KEYS_PER_BATCH)
                    .items();
            if (keys.isEmpty()) {
                return;
            }
            List<String> command = new ArrayList<>(List.of(
                    "MIGRATE",
                    Loopback.HOST,
                    Integer.toString(to.port()),
                    "",
                    "0",
                    MIGRATE_TIMEOUT_MS,
                    "REPLACE",
                    "KEYS"));
            keys.forEach(key -> command.add(key.text()));
            insist(from, command.toArray(String[]::new));
        }
    }

    private void setSlot(RigNode node, int slot, String state, RigNode other) throws IOException {
        insist(node, "CLUSTER", "SETSLOT", Integer.toString(slot), state, idOf(other));
    }

    private String idOf(RigNode node) {
        return requireNonNull(ids.get(node));
    }

    private static void awaitAgreement(List<RigNode> nodes) throws IOException {
        Rig.await("the nodes to agree that the cluster is up", () -> {
            Set<String> epochs = new HashSet<>();
            try {
                for (RigNode node : nodes) {
                    Info info = Info.parse(node.call("CLUSTER", "INFO").text());
                    if (!info.says("cluster_state", "ok")) {
                        return false;
                    }
                    epochs.add(info.text("cluster_current_epoch"));
                }
            } catch (IOException e) {
                return false;
            }
            return epochs.size() == 1;
        });
    }

    /** Repeats a command that a node refuses until gossip has reached it. The last refusal is thrown. */
    private static void insist(RigNode node, String... command) throws IOException {
        if (!Polling.until(() -> succeeds(node, command), Rig.PATIENCE)) {
            node.call(command);
        }
    }

    private static boolean succeeds(RigNode node, String... command) {
        try {
            node.call(command);
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
