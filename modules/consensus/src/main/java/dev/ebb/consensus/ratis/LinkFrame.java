package dev.ebb.consensus.ratis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.consensus.raft.Links;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;

/**
 * A request or its answer, as one message of a gRPC stream. Each topic is a method of the service {@code ebb.Links}, so
 * a release that lacks the topic, or the whole service, says {@code UNIMPLEMENTED}.
 *
 * <pre>
 * | id: 8 | isFailure: 1 | body |
 * </pre>
 *
 * @param id pairs an answer with its request, since answers come in any order
 * @param isFailure whether the body is the reason, in UTF-8, why there is no answer
 */
record LinkFrame(long id, boolean isFailure, byte[] body) {
    static final String SERVICE = "ebb.Links";
    private static final int HEADER_BYTES = Long.BYTES + 1;
    static final int MAX_BODY_BYTES = PeerChannels.MAX_MESSAGE_BYTES - HEADER_BYTES;

    static LinkFrame failure(long id, String reason) {
        return new LinkFrame(id, true, reason.getBytes(UTF_8));
    }

    static MethodDescriptor<LinkFrame, LinkFrame> methodFor(Links.Topic topic) {
        return MethodDescriptor.newBuilder(new Codec(), new Codec())
                .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
                .setFullMethodName(MethodDescriptor.generateFullMethodName(SERVICE, topic.name()))
                .build();
    }

    private static final class Codec implements MethodDescriptor.Marshaller<LinkFrame> {
        @Override
        public InputStream stream(LinkFrame frame) {
            return new ByteArrayInputStream(ByteBuffer.allocate(HEADER_BYTES + frame.body.length)
                    .putLong(frame.id)
                    .put((byte) (frame.isFailure ? 1 : 0))
                    .put(frame.body)
                    .array());
        }

        @Override
        public LinkFrame parse(InputStream message) {
            try {
                ByteBuffer header = ByteBuffer.wrap(message.readNBytes(HEADER_BYTES));
                return new LinkFrame(header.getLong(), header.get() != 0, message.readAllBytes());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
