package dev.ebb.server.simulation;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.bytes.Slice;
import dev.ebb.server.clients.Connection;
import dev.ebb.server.clients.Transport;
import java.nio.ByteBuffer;
import java.util.List;

/** A server's end of a connection that it has accepted. */
public abstract class Socket implements Transport {
    /** Carries bytes to the server. */
    protected final Pipe inbound;

    protected final Connection connection;
    private final String peer;

    protected Socket(Timeline time, SimulatedProcess server, String peer) {
        this.peer = peer;
        connection = server.core().clients().accept(this);
        inbound = new Pipe(time, server, this::receive, connection::close);
    }

    @Override
    public int offer(Slice bytes) {
        send(bytes);
        return bytes.length();
    }

    @Override
    public long unsentBytes() {
        return 0;
    }

    @Override
    public void finish() {
        close();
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

    /** Sends a pipeline to the server. Its words have one character for each byte. */
    protected final void request(List<List<String>> commands) {
        StringBuilder out = new StringBuilder();
        for (List<String> command : commands) {
            out.append('*').append(command.size()).append("\r\n");
            command.forEach(word -> out.append('$')
                    .append(word.length())
                    .append("\r\n")
                    .append(word)
                    .append("\r\n"));
        }
        inbound.send(out.toString().getBytes(ISO_8859_1), 0, out.length());
    }

    private void receive(byte[] bytes) {
        Slice arrived = Slice.of(bytes);
        int inPlace = bytes.length % 3 == 0 ? connection.receiveInPlace(room -> fill(room, arrived)) : 0;
        if (inPlace < bytes.length) {
            connection.receiveAmongOthers(ByteBuffer.wrap(bytes, inPlace, bytes.length - inPlace));
        }
    }

    private static int fill(Slice room, Slice arrived) {
        int count = Math.min(room.length(), arrived.length());
        room.asByteBuffer().put(arrived.part(0, count).asByteBuffer());
        return count;
    }
}
