package dev.ebb.consensus.ratis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.consensus.raft.PeerView;
import dev.ebb.consensus.setup.ConsensusSettings;
import dev.ebb.consensus.setup.PeerAddress;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.apache.ratis.client.RaftClient;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.proto.RaftProtos;
import org.apache.ratis.protocol.GroupInfoReply;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.retry.RetryPolicies;
import org.apache.ratis.thirdparty.io.grpc.StatusRuntimeException;
import org.apache.ratis.util.IOUtils;
import org.apache.ratis.util.function.CheckedFunction;
import org.jspecify.annotations.Nullable;

/** Questions and requests to other nodes' Raft ports. Each waits for its answer. */
final class Peers implements AutoCloseable {
    static final RaftGroupId GROUP = RaftGroupId.valueOf(UUID.nameUUIDFromBytes("ebb".getBytes(UTF_8)));

    private final ConsensusSettings settings;
    private final RaftProperties properties;
    private final Parameters parameters;
    private final Executor closing;
    private final Map<RaftPeerId, RaftClient> clients = new ConcurrentHashMap<>();

    /** @param closing closes connections, which takes seconds */
    Peers(ConsensusSettings settings, RaftProperties properties, Parameters parameters, Executor closing) {
        this.closing = closing;
        this.settings = settings;
        this.properties = properties;
        this.parameters = parameters;
    }

    static RaftPeer member(PeerAddress peer) {
        return RaftPeer.newBuilder()
                .setId(peer.name())
                .setAddress(peer.raftAddress())
                .build();
    }

    /** The peer under the address at which this node reaches it. */
    RaftPeer routed(PeerAddress peer) {
        return RaftPeer.newBuilder()
                .setId(peer.name())
                .setAddress(settings.routeTo(peer))
                .build();
    }

    static List<PeerAddress> addresses(Collection<RaftPeer> members) {
        return members.stream()
                .map(member -> PeerAddress.parse(member.getId()
                        + member.getAddress().substring(member.getAddress().lastIndexOf(':'))))
                .sorted(Comparator.comparing(PeerAddress::name))
                .toList();
    }

    PeerView ask(PeerAddress address) throws IOException {
        RaftPeer peer = member(address);
        return call(peer, client -> {
            if (!client.getGroupManagementApi(peer.getId()).list().getGroupIds().contains(GROUP)) {
                return PeerView.NO_LOG;
            }
            GroupInfoReply info = client.getGroupManagementApi(peer.getId()).info(GROUP);
            return new PeerView(
                    true,
                    Objects.toString(leaderIn(info.getRoleInfoProto()), null),
                    addresses(info.getGroup().getPeers()));
        });
    }

    /** Returns once the change has committed. */
    RaftClientReply change(PeerAddress leader, SetConfigurationRequest.Arguments change) throws IOException {
        RaftClientReply reply = call(member(leader), client -> client.admin().setConfiguration(change));
        if (!reply.isSuccess()) {
            throw reply.getException();
        }
        return reply;
    }

    /** A change that fails if the members are no longer those given. */
    static SetConfigurationRequest.Arguments replacing(List<PeerAddress> members, List<PeerAddress> newMembers) {
        return SetConfigurationRequest.Arguments.newBuilder()
                .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
                .setServersInCurrentConf(members.stream().map(Peers::member).toList())
                .setServersInNewConf(newMembers.stream().map(Peers::member).toList())
                .build();
    }

    @Override
    public void close() {
        List.copyOf(clients.keySet()).forEach(this::hangUp);
    }

    private static @Nullable RaftPeerId leaderIn(RaftProtos.RoleInfoProto role) {
        RaftProtos.RaftPeerProto leader = role.hasLeaderInfo()
                ? role.getSelf()
                : role.getFollowerInfo().getLeaderInfo().getId();
        return leader.getId().isEmpty() ? null : RaftPeerId.valueOf(leader.getId());
    }

    private <T> T call(RaftPeer peer, CheckedFunction<RaftClient, T, IOException> request) throws IOException {
        try {
            return request.apply(clients.computeIfAbsent(peer.getId(), id -> clientOf(peer)));
        } catch (IOException | StatusRuntimeException e) {
            // A connection that has failed would wait ever longer before it dials again.
            hangUp(peer.getId());
            throw IOUtils.asIOException(e);
        }
    }

    private void hangUp(RaftPeerId peer) {
        RaftClient client = clients.remove(peer);
        closing.execute(() -> IOUtils.cleanup(null, client));
    }

    private RaftClient clientOf(RaftPeer peer) {
        RaftPeer dialed = settings.peers().stream()
                .filter(listed -> listed.name().equals(peer.getId().toString()))
                .findFirst()
                .map(this::routed)
                .orElse(peer);
        return RaftClient.newBuilder()
                .setRaftGroup(RaftGroup.valueOf(GROUP, dialed))
                .setLeaderId(dialed.getId())
                .setProperties(properties)
                .setParameters(parameters)
                .setRetryPolicy(RetryPolicies.noRetry())
                .build();
    }
}
