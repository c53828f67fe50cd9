package dev.ebb.consensus.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.consensus.setup.ConsensusSettings;
import dev.ebb.consensus.setup.PeerAddress;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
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

    /** @param members as the node that answered knows them */
    record View(boolean hasGroup, @Nullable RaftPeerId leader, List<RaftPeer> members) {}

    private final ConsensusSettings settings;
    private final RaftProperties properties;
    private final Parameters parameters;
    private final Executor closing;
    private final Map<RaftPeerId, RaftClient> clients = new HashMap<>();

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

    View ask(RaftPeer peer) throws IOException {
        return call(peer, client -> {
            if (!client.getGroupManagementApi(peer.getId()).list().getGroupIds().contains(GROUP)) {
                return new View(false, null, List.of());
            }
            GroupInfoReply info = client.getGroupManagementApi(peer.getId()).info(GROUP);
            return new View(
                    true,
                    leaderIn(info.getRoleInfoProto()),
                    List.copyOf(info.getGroup().getPeers()));
        });
    }

    /** Returns once the change has committed. It fails if the members are no longer those given. */
    void change(RaftPeer leader, List<RaftPeer> members, List<RaftPeer> newMembers) throws IOException {
        RaftClientReply reply = call(leader, client -> client.admin().setConfiguration(replacing(members, newMembers)));
        if (!reply.isSuccess()) {
            throw reply.getException();
        }
    }

    static SetConfigurationRequest.Arguments replacing(List<RaftPeer> members, List<RaftPeer> newMembers) {
        return SetConfigurationRequest.Arguments.newBuilder()
                .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
                .setServersInCurrentConf(members)
                .setServersInNewConf(newMembers)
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
