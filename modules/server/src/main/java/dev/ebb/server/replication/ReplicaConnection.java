package dev.ebb.server.replication;

import dev.ebb.commands.SessionState;
import dev.ebb.replication.link.ReplicaLink;
import dev.ebb.replication.primary.Replica;
import dev.ebb.resp.Request;
import dev.ebb.server.clients.Connection;
import org.jspecify.annotations.Nullable;

/** A client's connection that has asked for the stream, and from then on carries nothing else. */
final class ReplicaConnection implements ReplicaLink {
    private static final int ROOM_BYTES = 256 * 1024;

    private final Connection connection;
    private final Runnable onAcknowledgement;
    private @Nullable Replica replica;
    private boolean closed;

    ReplicaConnection(Connection connection, Runnable onAcknowledgement) {
        this.connection = connection;
        this.onAcknowledgement = onAcknowledgement;
        connection.divert(this::hear);
        connection.session().attach(SessionState.flagged("S"));
        connection.session().onClose(() -> {
            closed = true;
            dropIfClosed();
        });
    }

    void serve(Replica served) {
        replica = served;
        // The answer to PSYNC may already have found the socket broken.
        dropIfClosed();
    }

    @Override
    public void send(byte[] bytes, int from, int length) {
        if (!closed) {
            connection.transport().send(bytes, from, length);
        }
    }

    @Override
    public boolean hasRoom() {
        return !closed && connection.transport().unsentBytes() < ROOM_BYTES;
    }

    @Override
    public void finish() {
        connection.closeAfterReplies();
    }

    @Override
    public void close() {
        connection.close();
    }

    private void hear(Request request) {
        if (replica != null) {
            replica.hear(request);
            onAcknowledgement.run();
        }
    }

    private void dropIfClosed() {
        if (closed && replica != null) {
            replica.drop("its connection has closed");
        }
    }
}
