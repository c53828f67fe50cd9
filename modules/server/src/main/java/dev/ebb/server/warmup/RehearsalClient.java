package dev.ebb.server.warmup;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;

/**
 * One connection to a throwaway server. It uses none of the server's own classes for bytes and replies: the JIT compiler
 * would take a client's use of them for the server's, and compile them for both.
 */
final class RehearsalClient implements Closeable {
    private static final int PATIENCE_MS = 5000;
    private static final int INPUT_BYTES = 16 * 1024;
    private static final RequestTemplate DBSIZE = new RequestTemplate("DBSIZE");

    private final Socket socket = new Socket(Proxy.NO_PROXY);
    private final byte[] input = new byte[INPUT_BYTES];
    private byte[] output = new byte[0];
    private int inputAt;
    private int inputEnd;

    RehearsalClient(InetSocketAddress server) throws IOException {
        try {
            socket.setTcpNoDelay(true);
            socket.setSoTimeout(PATIENCE_MS);
            socket.connect(server, PATIENCE_MS);
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    /** Sends the template for so many numbers in one write, and does not wait for the replies. */
    void send(RequestTemplate template, int firstNumber, int count) throws IOException {
        int bytes = count * template.bytes();
        if (output.length < bytes) {
            output = new byte[bytes];
        }
        for (int i = 0; i < count; i++) {
            template.write(firstNumber + i, output, i * template.bytes());
        }
        socket.getOutputStream().write(output, 0, bytes);
    }

    /** Reads so many replies or messages, and fails if one is an error. */
    void skipReplies(int count) throws IOException {
        for (int left = count; left > 0; left--) {
            int mark = next();
            if (mark == '-') {
                throw new IOException("a throwaway server has answered " + restOfLine());
            }
            int length = lengthInRestOfLine();
            if (mark == '*') {
                left += Math.max(length, 0);
            } else if (mark == '$' && length >= 0) {
                skipBytes(length + 2);
            }
        }
    }

    void call(String... requests) throws IOException {
        send(new RequestTemplate(requests), 0, 1);
        skipReplies(requests.length);
    }

    int keyCount() throws IOException {
        send(DBSIZE, 0, 1);
        expect(':');
        return lengthInRestOfLine();
    }

    /** The value of a field of INFO, or an empty string if the section has no such field. */
    String info(String section, String field) throws IOException {
        send(new RequestTemplate("INFO " + section), 0, 1);
        expect('$');
        byte[] bytes = new byte[lengthInRestOfLine() + 2];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = next();
        }
        String text = new String(bytes, US_ASCII);
        int start = text.indexOf('\n' + field + ':');
        return start < 0 ? "" : text.substring(text.indexOf(':', start) + 1, text.indexOf('\r', start));
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private void expect(char mark) throws IOException {
        if (next() != mark) {
            throw new IOException("a throwaway server has answered " + restOfLine());
        }
    }

    /** It is negative for a nil, and means nothing for a line that holds no length. */
    private int lengthInRestOfLine() throws IOException {
        int length = 0;
        for (int digit = next(); digit != '\r'; digit = next()) {
            length = digit == '-' ? -1 : 10 * length + digit - '0';
        }
        skipBytes(1);
        return length;
    }

    private String restOfLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int letter = next(); letter != '\r'; letter = next()) {
            line.append((char) letter);
        }
        skipBytes(1);
        return line.toString();
    }

    private void skipBytes(int count) throws IOException {
        int left = count;
        while (left > inputEnd - inputAt) {
            left -= inputEnd - inputAt;
            refill();
        }
        inputAt += left;
    }

    private byte next() throws IOException {
        if (inputAt == inputEnd) {
            refill();
        }
        return input[inputAt++];
    }

    private void refill() throws IOException {
        inputAt = 0;
        inputEnd = socket.getInputStream().read(input);
        if (inputEnd < 0) {
            throw new EOFException("a throwaway server has closed the connection");
        }
    }
}
