package dev.ebb.server.tls;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.ssl.SslHandler;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;

/**
 * The server's end of a TLS connection. It takes a client's close_notify as a plain connection takes a FIN: the client
 * will send no more, but gets the replies that it is owed, and then the server's own close_notify.
 *
 * <p>TLS 1.3 allows that. Under TLS 1.2 the JDK's engine would answer at once and refuse further writes, so it is not
 * shown the alert. The record need not be decrypted: after the handshake, any alert means that the client is leaving.
 */
final class HalfClosingSslHandler extends SslHandler {
    /** The first byte of an alert's record. TLS 1.3 disguises its alerts as data. */
    private static final byte ALERT = 21;

    private boolean hasInputEnded;

    HalfClosingSslHandler(SSLEngine engine) {
        super(engine);
    }

    /** With the JDK's engine, each call starts at a record and takes at most that one. */
    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) throws SSLException {
        if (hasInputEnded
                || (handshakeFuture().isSuccess() && in.isReadable() && in.getByte(in.readerIndex()) == ALERT)) {
            in.skipBytes(in.readableBytes());
            endInput(context);
            return;
        }
        super.decode(context, in, out);
        if (sslCloseFuture().isSuccess()) {
            endInput(context);
        }
    }

    /** A handshake cannot finish without input, and the socket would stay until it timed out. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for the close.
    public void userEventTriggered(ChannelHandlerContext context, Object event) throws Exception {
        super.userEventTriggered(context, event);
        if (event instanceof ChannelInputShutdownEvent && !handshakeFuture().isDone()) {
            context.close();
        }
    }

    private void endInput(ChannelHandlerContext context) {
        if (!hasInputEnded) {
            hasInputEnded = true;
            context.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        }
    }
}
