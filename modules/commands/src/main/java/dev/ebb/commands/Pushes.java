package dev.ebb.commands;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.resp.RespWriter;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends clients what they did not ask for just now. A push for the client whose command is running is held until that
 * command, or its transaction or script, has replied in full: it would otherwise land inside the reply.
 */
public final class Pushes {
    private static final Logger LOG = LoggerFactory.getLogger(Pushes.class);
    /** A client that pushes itself more than this in one command is closed after its reply. */
    private static final int MAX_HELD_BYTES = 64 << 20;

    private final RespWriter held;
    private @Nullable Session caller;

    Pushes(ChunkPool buffers) {
        ByteChain bytes = new ByteChain(buffers, Purpose.REPLIES);
        held = new RespWriter(bytes, count -> bytes.size() <= MAX_HELD_BYTES);
    }

    /** The session of the outermost running command, such as the client that called a script; null between commands. */
    public @Nullable Session caller() {
        return caller;
    }

    public void send(Session session, Consumer<RespWriter> push) {
        if (!session.equals(caller)) {
            session.send(push);
        } else {
            held.protocol(session.replies().protocol());
            push.accept(held);
        }
    }

    void beginReply(Session session) {
        caller = session;
    }

    void endReply(Session session) {
        caller = null;
        if (!held.isWhole()) {
            LOG.warn("Closing client {}: one command pushed it more than can be held", session.id());
            held.clear();
            session.peer().closeAfterReplies();
        } else if (!held.isEmpty()) {
            session.send(replies -> replies.takeFrom(held));
        }
    }
}
