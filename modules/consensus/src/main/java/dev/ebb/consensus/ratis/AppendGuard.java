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
 * Stands between a leader's stream of appends and this follower's Ratis, and keeps two rules that Ratis does not.
 *
 * <p>Only a few appends are unanswered at a time. Otherwise a disk that hangs would fill the log's queue, and Ratis
 * waits for room in that while it holds the lock that every reader of the log needs.
 *
 * <p>An append is acknowledged only if its term has not ended here. Ratis checks the term, lets go of its lock, and only
 * then adds the entries. A vote in between overlooks them, so the old leader must not count on them.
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

        /** Ratis asks for the next append as soon as it has read one. Here an answer asks for it. */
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
