package dev.ebb.server.net;

import dev.ebb.base.bytes.Slice;
import dev.ebb.server.clients.Connection;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.function.ToIntFunction;

/**
 * Reads a plain client's socket in the usual case, that it has bytes and nothing else to tell. Netty's pipeline is
 * left with the rest, such as the end of the input.
 *
 * <p>Short reads go through the shared buffer, so that an idle client holds no memory. After a long one, the next goes
 * straight into the connection's own chunk. A large value is then copied only once, from there to the store.
 */
final class DirectReader {
    private static final int LONG_READ_BYTES = 16 * 1024;

    private final DirectSocketIo io;
    private final Socket socket;
    private final Connection connection;
    private final ToIntFunction<Slice> readingInto = this::readInto;
    private int lastReadBytes;

    DirectReader(DirectSocketIo io, Socket socket, Connection connection) {
        this.io = io;
        this.socket = socket;
        this.connection = connection;
    }

    /** Returns false if it has read nothing. */
    boolean read() throws IOException {
        lastReadBytes = lastReadBytes < LONG_READ_BYTES ? readShared() : readInPlace();
        return lastReadBytes > 0;
    }

    private int readShared() throws IOException {
        ByteBuffer bytes = io.read(socket);
        int count = bytes.remaining();
        if (count > 0) {
            connection.receiveAmongOthers(bytes);
        }
        return count;
    }

    private int readInPlace() throws IOException {
        try {
            return connection.receiveInPlace(readingInto);
        } catch (ReadFailure e) {
            throw e.getCause();
        }
    }

    private int readInto(Slice room) {
        try {
            return Math.max(0, socket.recvAddress(room.address(), 0, room.length()));
        } catch (IOException e) {
            throw new ReadFailure(e);
        }
    }

    /** A type of its own, so that no failure of a command is taken for the socket's. */
    private static final class ReadFailure extends UncheckedIOException {
        ReadFailure(IOException cause) {
            super(cause);
        }
    }
}
