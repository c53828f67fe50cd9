package dev.ebb.server.replication;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.SessionState;
import dev.ebb.replication.link.ReplicaLink;
import dev.ebb.replication.primary.Replica;
import dev.ebb.resp.Request;
import dev.ebb.server.clients.Connection;
import org.jspecify.annotations.Nullable;

/** A client's connection that has asked for the stream, and from then on carries nothing else. */
final class ReplicaConnection implements ReplicaLink {

    private final Connection connection;
    private final int roomBytes;
    private final Runnable onAcknowledgement;
    private @Nullable Replica replica;
    private boolean closed;

    /** @param roomBytes how much may wait in the socket's queue; the rest stays in the backlog */
    ReplicaConnection(Connection connection, int roomBytes, Runnable onAcknowledgement) {
        this.roomBytes = roomBytes;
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
    public void send(Slice bytes) {
        if (!closed) {
            connection.transport().send(bytes);
        }
    }

    @Override
    public boolean hasRoom() {
        return !closed && connection.transport().unsentBytes() < roomBytes;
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
