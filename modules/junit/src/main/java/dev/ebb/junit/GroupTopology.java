package dev.ebb.junit;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Client;
import dev.ebb.client.Info;
import dev.ebb.client.Polling;
import dev.ebb.lab.cluster.Loopback;
import dev.ebb.lab.links.LinkFaults;
import dev.ebb.lab.links.RaftLinks;
import dev.ebb.lab.links.Route;
import dev.ebb.lab.shards.ShardAdmin;
import dev.ebb.lab.shards.ShardsStatus;
import dev.ebb.resp.Reply;
import dev.ebb.server.plugin.Plugin;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * One consensus group, or several that are the shards of a cluster. The members elect their leaders themselves, so
 * this class finds them by asking, as a client would. It knows the plug-ins for consensus and sharding only through
 * their directives and commands, which is why they can come in an artifact of their own.
 */
final class GroupTopology extends Topology {
    private static final String SHARDING_PLUGIN = "dev.ebb.sharding.ShardingPlugin";
    private static final Set<String> RESERVED = Set.of("consensus-peers", "consensus-routes", "cluster-enabled");

    private final RaftLinks raftLinks;
    private final int groupSize;
    private final ClientMode mode;

    private GroupTopology(RaftLinks raftLinks, int groupSize, ClientMode mode, NodeSettings settings) {
        super(raftLinks.nodes(), raftLinks.routes(), settings);
        this.raftLinks = raftLinks;
        this.groupSize = groupSize;
        this.mode = mode;
    }

    static GroupTopology of(int groups, int groupSize, ClientMode mode, NodeSettings settings) {
        if (ServiceLoader.load(Plugin.class).stream()
                .noneMatch(plugin -> plugin.type().getName().equals(SHARDING_PLUGIN))) {
            throw new IllegalStateException("consensus groups and shards need the artifact dev.ebb:ebb-junit-cluster."
                    + " Add it to the dependencies of your tests, in the same version as ebb-junit");
        }
        settings.refuse(RESERVED);
        int size = groups * groupSize;
        int firstPort = Loopback.freePorts(2 * size + RaftLinks.portsFor(size));
        List<Route> nodes = nodeRoutes(size, firstPort);
        return new GroupTopology(new RaftLinks(nodes, firstPort + 2 * size), groupSize, mode, settings);
    }

    @Override
    List<List<NodeSlot>> groups() {
        return IntStream.range(0, members().size() / groupSize)
                .mapToObj(group -> members().subList(group * groupSize, (group + 1) * groupSize))
                .toList();
    }

    @Override
    List<NodeSlot> groupOf(String key) {
        if (mode != ClientMode.CLUSTER) {
            return members();
        }
        return awaitValue(
                "no node is running that knows the key's shard",
                () -> members().stream()
                        .flatMap(member -> shardsSeenBy(member).stream())
                        .flatMap(status -> status.shards().stream())
                        .filter(shard -> shard.slots().containsKey(Slice.of(key)))
                        .flatMap(shard -> groups().stream()
                                .filter(group -> shard.members()
                                        .contains(group.get(0).address().toString())))
                        .findFirst());
    }

    @Override
    NodeSlot primaryOf(List<NodeSlot> group) {
        return awaitValue(
                "the group of " + group.get(0).name() + " has elected no leader. A majority of its members must be"
                        + " running and reach each other",
                () -> group.stream().filter(this::leadsMajority).findFirst());
    }

    @Override
    ClientMode clientMode() {
        return mode;
    }

    @Override
    List<String> prepareStart(NodeSlot member) {
        int index = members().indexOf(member);
        // A member that has crashed waits only so long for Ratis to close. Ratis frees its folder, and then its port.
        await(member.name() + "'s Raft port is still in use", () -> Loopback.isFree(raftLinks.raftPort(index)));
        List<String> arguments = new ArrayList<>(raftLinks.directives(index, index - index % groupSize, groupSize));
        if (mode == ClientMode.CLUSTER) {
            arguments.add("--cluster-enabled yes");
        }
        return arguments;
    }

    @Override
    void form() {
        try (Client client = connect(members().get(0))) {
            client.call("INFO", "replication");
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "EmbeddedEbb runs a group as the default user, with the password of requirepass, but "
                            + e.getMessage(),
                    e);
        }
        for (NodeSlot member : members()) {
            await(
                    member.name() + " has not joined its group",
                    () -> reports(
                            member,
                            info -> info.number("consensus_members") == groupSize
                                    && info.says("consensus_shared_state", "1")));
        }
        if (mode == ClientMode.CLUSTER) {
            formCluster();
        }
        awaitReplication();
    }

    /** A paused member's Raft has threads of its own, which run on. Cutting its links hides that from the others. */
    @Override
    LinkFaults faultsInForce(LinkFaults wanted) {
        List<String> paused = members().stream()
                .filter(NodeSlot::isPaused)
                .map(NodeSlot::name)
                .toList();
        return wanted.cutting(LinkFaults.between(
                paused, members().stream().map(NodeSlot::name).toList()));
    }

    @Override
    void promote(NodeSlot heir) {
        checkPromotable(heir);
        noteLastingFault();
        List<NodeSlot> group = groups().get(members().indexOf(heir) / groupSize);
        // A leader refuses until the heir has caught up, and a hand-over can fail. So the request is repeated.
        await(heir.name() + " has not taken the lead", () -> {
            NodeSlot leader = primaryOf(group);
            if (isCut(leader, heir)) {
                throw new IllegalStateException(heir.name() + " is cut off from its leader, so it cannot be promoted");
            }
            if (!leader.equals(heir)) {
                ask(leader, "FAILOVER", "TO", Loopback.HOST, "" + heir.address().port());
            }
            return leader.equals(heir);
        });
    }

    @Override
    void awaitReplication() {
        for (List<NodeSlot> group : groups()) {
            long committed = awaitValue("the leader does not answer", () -> infoOf(primaryOf(group)))
                    .number("consensus_commit_index");
            for (NodeSlot member : group) {
                await(member.name() + " has not caught up", () -> !lags(member, primaryOf(group), committed));
            }
        }
    }

    private void formCluster() {
        List<String> oneOfEach = groups().stream()
                .map(group -> group.get(0).address().toString())
                .toList();
        try {
            ShardAdmin.create(oneOfEach, settings().login().dialer(PATIENCE), PATIENCE, progress -> {});
        } catch (IOException e) {
            throw new UncheckedIOException("the shards do not form a cluster: " + e.getMessage(), e);
        }
        for (NodeSlot member : members()) {
            await(
                    member.name() + " has not heard from every shard",
                    () -> shardsSeenBy(member).filter(ShardsStatus::areAllUp).isPresent());
        }
    }

    /** A leader that is cut off goes on calling itself one for a while, so its own word is not enough. */
    private synchronized boolean leadsMajority(NodeSlot candidate) {
        Predicate<Info> namesIt =
                info -> info.says("consensus_leader", candidate.address().toString());
        return reports(candidate, info -> info.says("role", "master"))
                && members().stream()
                                .filter(member -> !isCut(member, candidate) && reports(member, namesIt))
                                .count()
                        > groupSize / 2;
    }

    private synchronized boolean lags(NodeSlot member, NodeSlot leader, long committed) {
        return member.isAwake()
                && !member.equals(leader)
                && !isCut(member, leader)
                && !reports(
                        member,
                        info -> info.says("master_link_status", "up")
                                && info.number("consensus_applied_index") >= committed);
    }

    private boolean reports(NodeSlot member, Predicate<Info> condition) {
        return infoOf(member).filter(condition).isPresent();
    }

    private Optional<Info> infoOf(NodeSlot member) {
        return ask(member, "INFO", "replication").map(reply -> Info.parse(reply.text()));
    }

    private Optional<ShardsStatus> shardsSeenBy(NodeSlot member) {
        return ask(member, "SHARDS", "STATUS").flatMap(ShardsStatus::of);
    }

    /** Empty if the member is down or paused, refuses, or hangs up, as it does when the lead changes hands. */
    private synchronized Optional<Reply> ask(NodeSlot member, String... command) {
        checkOpen();
        if (!member.isAwake()) {
            return Optional.empty();
        }
        try (Client client = connect(member)) {
            return Optional.of(client.call(command));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private static <T> T awaitValue(String problem, Supplier<Optional<T>> search) {
        AtomicReference<T> found = new AtomicReference<>();
        await(problem, () -> {
            search.get().ifPresent(found::set);
            return found.get() != null;
        });
        return requireNonNull(found.get());
    }

    private static void await(String problem, BooleanSupplier condition) {
        if (!Polling.until(condition::getAsBoolean, PATIENCE)) {
            throw new IllegalStateException("after " + PATIENCE.toSeconds() + " seconds, " + problem);
        }
    }
}
