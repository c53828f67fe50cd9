package dev.ebb.consensus.ratis;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.ebb.consensus.raft.Failures;
import dev.ebb.consensus.raft.Links;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallExecutorSupplier;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.jspecify.annotations.Nullable;

/** Answers other members' calls, as a service of Ratis's gRPC server. It needs no log, and none of Ratis's locks. */
final class LinkService {
    private final Map<Links.Topic, Links.Handler> handlers = new ConcurrentHashMap<>();

    void serve(Links.Topic topic, Links.Handler handler) {
        handlers.put(topic, handler);
    }

    /** Handlers run on the thread that has read the request. Ratis's own calls may block, and keep their pool. */
    NettyServerBuilder addTo(NettyServerBuilder server) {
        ServerServiceDefinition.Builder service = ServerServiceDefinition.builder(LinkFrame.SERVICE);
        for (Links.Topic topic : Links.Topic.values()) {
            service.addMethod(LinkFrame.methodFor(topic), (stream, headers) -> accept(topic, stream));
        }
        return server.addService(service.build()).callExecutor(new ServerCallExecutorSupplier() {
            @Override
            public <Q, A> @Nullable Executor getExecutor(ServerCall<Q, A> call, Metadata headers) {
                return LinkFrame.SERVICE.equals(call.getMethodDescriptor().getServiceName()) ? Runnable::run : null;
            }
        });
    }

    private ServerCall.Listener<LinkFrame> accept(Links.Topic topic, ServerCall<LinkFrame, LinkFrame> stream) {
        stream.sendHeaders(new Metadata());
        stream.request(1);
        return new ServerCall.Listener<>() {
            @Override
            @SuppressWarnings("FutureReturnValueIgnored") // A failure has become a frame by then.
            public void onMessage(LinkFrame request) {
                stream.request(1);
                answer(topic, request).thenAccept(answer -> {
                    synchronized (this) {
                        stream.sendMessage(answer);
                    }
                });
            }
        };
    }

    private CompletableFuture<LinkFrame> answer(Links.Topic topic, LinkFrame request) {
        long id = request.id();
        Links.Handler handler = handlers.get(topic);
        if (handler == null) {
            return completedFuture(LinkFrame.failure(id, "it is still starting"));
        }
        return completedFuture(request.body())
                .thenCompose(handler::answer)
                .thenApply(body -> new LinkFrame(id, false, body))
                .exceptionally(failure -> LinkFrame.failure(id, Failures.reason(failure)));
    }
}
