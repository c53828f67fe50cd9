package dev.ebb.consensus.ratis;

import java.util.function.LongSupplier;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.grpc.RaftServerProtocolServiceGrpc;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;

/**
 * A gRPC interceptor on a follower's incoming AppendEntries stream. It enforces two rules that Ratis does not.
 *
 * <p>Only a few appends may be unanswered at a time. Otherwise a disk that hangs would fill the log's write queue, and
 * Ratis waits for room in that queue while it holds the lock that every reader of the log needs.
 *
 * <p>An append is acknowledged only if this node is still in the leader's term. Ratis checks the term, releases its
 * lock, and only then adds the entries. A vote that this node casts in between ignores those entries, so it may elect a
 * leader that lacks them. The old leader must therefore not count them towards a commit.
 */
final class AppendGuard implements ServerInterceptor {
    /** As many as a leader keeps in flight. */
    private static final int MAX_UNANSWERED = GrpcConfigKeys.Server.LEADER_OUTSTANDING_APPENDS_MAX_DEFAULT;

    private final LongSupplier term;

    /** @param term gives this node's term, after any vote that is being decided */
    AppendGuard(LongSupplier term) {
        this.term = term;
    }

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        String appends = RaftServerProtocolServiceGrpc.getAppendEntriesMethod().getFullMethodName();
        if (!call.getMethodDescriptor().getFullMethodName().equals(appends)) {
            return next.startCall(call, headers);
        }
        GuardedCall<Q, A> guarded = new GuardedCall<>(call);
        ServerCall.Listener<Q> ratis = next.startCall(guarded, headers);
        call.request(MAX_UNANSWERED);
        return new SimpleForwardingServerCallListener<>(ratis) {
            @Override
            public void onMessage(Q append) {
                guarded.leaderTerm = ((AppendEntriesRequestProto) append).getLeaderTerm();
                super.onMessage(append);
            }
        };
    }

    private final class GuardedCall<Q, A> extends SimpleForwardingServerCall<Q, A> {
        /** A stream serves one term. */
        private volatile long leaderTerm;

        GuardedCall(ServerCall<Q, A> call) {
            super(call);
        }

        /**
         * Ignores Ratis, which asks gRPC for the next append as soon as it has read one. {@link #sendMessage} asks
         * instead, once for each answer.
         */
        @Override
        public void request(int appends) {}

        @Override
        @SuppressWarnings("unchecked") // Only streams of appends are guarded.
        public void sendMessage(A reply) {
            super.sendMessage((A) checked((AppendEntriesReplyProto) reply));
            super.request(1);
        }

        private AppendEntriesReplyProto checked(AppendEntriesReplyProto reply) {
            long ownTerm = term.getAsLong();
            return ownTerm <= leaderTerm
                    ? reply
                    : reply.toBuilder()
                            .setServerReply(reply.getServerReply().toBuilder().setSuccess(false))
                            .setResult(AppendEntriesReplyProto.AppendResult.NOT_LEADER)
                            .setTerm(ownTerm)
                            .build();
        }
    }
}
