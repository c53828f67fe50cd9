package dev.ebb.it.harness;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.lab.cluster.Loopback;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;

/** Poses as a replica, to show what a primary puts on the wire. */
public final class StreamTap implements AutoCloseable {
    private final RequestReader reader = RequestReader.standalone();
    private final Socket socket;
    private final InputStream input;

    /** Returns once the snapshot has gone by. */
    public StreamTap(Server primary) throws IOException {
        socket = new Socket(Loopback.HOST, primary.port());
        socket.setSoTimeout((int) Patience.LIMIT.toMillis());
        input = new BufferedInputStream(socket.getInputStream());
        socket.getOutputStream().write("PSYNC ? -1\r\n".getBytes(US_ASCII));
        assertThat(nextLine()).startsWith("+FULLRESYNC ");
        input.skipNBytes(Long.parseLong(nextLine().substring(1)));
    }

    /** The next command other than PING. */
    public String next() throws IOException {
        Request request = new Request();
        while (!reader.next(request)) {
            reader.input().append(nextByte());
        }
        reader.consume(request);
        return request.get(0).is("ping") ? next() : request.toString();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private String nextLine() throws IOException {
        StringBuilder line = new StringBuilder();
        while (line.toString().isBlank() || line.charAt(line.length() - 1) != '\n') {
            line.append((char) nextByte());
        }
        return line.toString().strip();
    }

    private int nextByte() throws IOException {
        int next = input.read();
        assertThat(next).as("the next byte of the stream").isNotNegative();
        return next;
    }
}
