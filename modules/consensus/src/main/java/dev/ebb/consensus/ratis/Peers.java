package dev.ebb.consensus.ratis;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ebb.consensus.raft.PeerView;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.consensus.storage.RaftFolder;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.client.impl.ClientProtoUtils;
import org.apache.ratis.grpc.GrpcUtil;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftPeerProto;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.proto.grpc.AdminProtocolServiceGrpc;
import org.apache.ratis.proto.grpc.RaftServerProtocolServiceGrpc;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupInfoRequest;
import org.apache.ratis.protocol.GroupListRequest;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.rpc.CallId;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;
import org.apache.ratis.util.ProtoUtils;
import org.jspecify.annotations.Nullable;

/** Questions and requests to other nodes' Ratis, which every release answers. Any thread may call, and none waits. */
final class Peers {
    static final RaftGroupId GROUP = RaftGroupId.valueOf(RaftFolder.GROUP);

    /** A leader goes on with a change of members whose caller has stopped waiting. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    private final ClientId client = ClientId.randomId();
    private final PeerChannels channels;

    Peers(PeerChannels channels) {
        this.channels = channels;
    }

    static RaftPeer member(PeerAddress peer) {
        return member(peer, peer.raftAddress());
    }

    /** The peer, under the address at which this node reaches it. */
    static RaftPeer member(PeerAddress peer, String route) {
        return RaftPeer.newBuilder().setId(peer.name()).setAddress(route).build();
    }

    static PeerAddress address(RaftPeer member) {
        return PeerAddress.parse(member.getId()
                + member.getAddress().substring(member.getAddress().lastIndexOf(':')));
    }

    static List<PeerAddress> addresses(Collection<RaftPeer> members) {
        return members.stream()
                .map(Peers::address)
                .sorted(Comparator.comparing(PeerAddress::name))
                .toList();
    }

    /** A change that fails if the members are no longer those given. */
    static SetConfigurationRequest.Arguments replacing(List<PeerAddress> members, List<PeerAddress> newMembers) {
        return SetConfigurationRequest.Arguments.newBuilder()
                .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
                .setServersInCurrentConf(members.stream().map(Peers::member).toList())
                .setServersInNewConf(newMembers.stream().map(Peers::member).toList())
                .build();
    }

    CompletableFuture<PeerView> ask(PeerAddress peer) {
        GroupListRequest request = new GroupListRequest(client, idOf(peer), GROUP, CallId.getAndIncrement());
        return call(
                        peer,
                        AdminProtocolServiceGrpc.getGroupListMethod(),
                        ClientProtoUtils.toGroupListRequestProto(request))
                .thenCompose(reply ->
                        ClientProtoUtils.toGroupListReply(reply).getGroupIds().contains(GROUP)
                                ? askAboutGroup(peer)
                                : completedFuture(PeerView.NO_LOG));
    }

    CompletableFuture<RaftClientReply> change(PeerAddress leader, SetConfigurationRequest.Arguments change) {
        SetConfigurationRequest request =
                new SetConfigurationRequest(client, idOf(leader), GROUP, CallId.getAndIncrement(), change);
        return call(
                        leader,
                        AdminProtocolServiceGrpc.getSetConfigurationMethod(),
                        ClientProtoUtils.toSetConfigurationRequestProto(request))
                .thenApply(ClientProtoUtils::toRaftClientReply);
    }

    CompletableFuture<InstallSnapshotReplyProto> sendChunk(
            PeerAddress follower, InstallSnapshotRequestProto chunk, Duration patience) {
        return call(follower, RaftServerProtocolServiceGrpc.getInstallSnapshotMethod(), chunk, patience);
    }

    private CompletableFuture<PeerView> askAboutGroup(PeerAddress peer) {
        GroupInfoRequest request = new GroupInfoRequest(client, idOf(peer), GROUP, CallId.getAndIncrement());
        return call(
                        peer,
                        AdminProtocolServiceGrpc.getGroupInfoMethod(),
                        ClientProtoUtils.toGroupInfoRequestProto(request))
                .thenApply(info -> new PeerView(
                        true,
                        leaderIn(info.getRole()),
                        addresses(ProtoUtils.toRaftGroup(info.getGroup()).getPeers())));
    }

    private <Q, A> CompletableFuture<A> call(PeerAddress peer, MethodDescriptor<Q, A> method, Q request) {
        return call(peer, method, request, PATIENCE);
    }

    private <Q, A> CompletableFuture<A> call(
            PeerAddress peer, MethodDescriptor<Q, A> method, Q request, Duration patience) {
        CompletableFuture<A> answer = new CompletableFuture<>();
        try {
            ManagedChannel channel = channels.to(peer);
            CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(patience.toMillis(), TimeUnit.MILLISECONDS);
            ClientCalls.asyncUnaryCall(channel.newCall(method, options), request, new StreamObserver<A>() {
                @Override
                public void onNext(A reply) {
                    answer.complete(reply);
                }

                @Override
                public void onError(Throwable failure) {
                    channels.noteFailure(peer, channel, Status.fromThrowable(failure));
                    answer.completeExceptionally(GrpcUtil.unwrapThrowable(failure));
                }

                @Override
                public void onCompleted() {
                    if (!answer.isDone()) {
                        answer.completeExceptionally(new IOException(peer.name() + " has hung up"));
                    }
                }
            });
        } catch (RuntimeException e) {
            answer.completeExceptionally(e);
        }
        // gRPC reports a deadline on the thread of the channels, which is gone once they have been closed.
        return answer.orTimeout(2 * patience.toMillis(), TimeUnit.MILLISECONDS);
    }

    private static RaftPeerId idOf(PeerAddress peer) {
        return RaftPeerId.valueOf(peer.name());
    }

    private static @Nullable String leaderIn(RoleInfoProto role) {
        RaftPeerProto leader = role.hasLeaderInfo()
                ? role.getSelf()
                : role.getFollowerInfo().getLeaderInfo().getId();
        return leader.getId().isEmpty() ? null : leader.getId().toStringUtf8();
    }
}
