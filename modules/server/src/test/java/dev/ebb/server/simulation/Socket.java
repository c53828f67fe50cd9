package dev.ebb.server.simulation;

import dev.ebb.base.bytes.Slice;
import dev.ebb.server.clients.Connection;
import dev.ebb.server.clients.Transport;
import java.nio.ByteBuffer;

/** A server's end of a connection that it has accepted. */
abstract class Socket implements Transport {
    /** Carries bytes to the server. */
    final Pipe inbound;

    final Connection connection;
    private final String peer;

    Socket(Timeline time, Life server, String peer) {
        this.peer = peer;
        connection = server.node().clients().accept(this);
        inbound = new Pipe(time, server, this::receive, connection::close);
    }

    @Override
    public int offer(Slice bytes) {
        send(bytes);
        return bytes.length();
    }

    @Override
    public String remoteAddress() {
        return peer + ":50000";
    }

    @Override
    public String localAddress() {
        return "server:" + Machine.PORT;
    }

    @Override
    public boolean isLocal() {
        return true;
    }

    private void receive(byte[] bytes) {
        connection.receive(ByteBuffer.wrap(bytes));
    }
}
