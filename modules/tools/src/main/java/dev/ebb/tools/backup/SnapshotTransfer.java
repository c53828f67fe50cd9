package dev.ebb.tools.backup;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.client.Client;
import dev.ebb.client.Info;
import dev.ebb.keyspace.store.Extension;
import dev.ebb.replication.link.ExtensionWords;
import dev.ebb.server.host.FileErrors;
import dev.ebb.tools.sources.Progress;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;

/**
 * Fetches a server's snapshot as {@code redis-cli --rdb} does: it poses as a replica that wants no stream. While the
 * server prepares the snapshot it sends newlines, to show that it is alive. Then comes one of two framings:
 *
 * <pre>
 * $length CRLF      bytes
 * $EOF:mark CRLF    bytes mark     (the mark is 40 random bytes)
 * </pre>
 */
final class SnapshotTransfer {
    private static final String MARK_PREFIX = "$EOF:";
    private static final int MARK_BYTES = 40;
    private static final int MAX_LINE_BYTES = 1024;
    private static final int READ_BYTES = 128 * 1024;
    private static final long UNKNOWN = 0;

    private final byte[] buffer = new byte[READ_BYTES];
    private final String server;
    private final InputStream input;
    private final OutputStream target;
    private final Progress progress;
    private long receivedBytes;

    SnapshotTransfer(String server, InputStream input, OutputStream target, Progress progress) {
        this.server = server;
        this.input = input;
        this.target = target;
        this.progress = progress;
    }

    /** A server refuses the options that it does not know, and sends a snapshot all the same. */
    static void request(Client client) throws IOException {
        client.ask("REPLCONF", "capa", "eof");
        for (Extension extension : Extension.values()) {
            client.ask("REPLCONF", "capa", ExtensionWords.capability(extension));
        }
        // Valkey sends its newest format, which field deadlines need, only to a replica of its own version.
        Info server = Info.parse(client.ask("INFO", "server").text());
        if (server.has("valkey_version")) {
            client.ask("REPLCONF", "version", server.text("valkey_version"));
        }
        client.ask("REPLCONF", "rdb-only", "1");
        client.send(List.of(Slice.of("SYNC")));
    }

    void receive() throws IOException {
        String line = readLine();
        while (line.isEmpty()) {
            progress.report("Waiting for the snapshot of " + server, 0, UNKNOWN);
            line = readLine();
        }
        if (line.startsWith(MARK_PREFIX) && line.length() == MARK_PREFIX.length() + MARK_BYTES) {
            receiveUpTo(line.substring(MARK_PREFIX.length()).getBytes(ISO_8859_1));
        } else if (line.matches("\\$[1-9]\\d{0,17}")) {
            receiveExactly(Long.parseLong(line.substring(1)));
        } else if (line.startsWith("-")) {
            throw new IOException("it refuses SYNC: " + Words.quote(Slice.of(line.substring(1))));
        } else {
            throw new IOException("it answered SYNC with " + Words.quote(Slice.of(line)) + ", which is no snapshot");
        }
    }

    private void receiveExactly(long totalBytes) throws IOException {
        while (receivedBytes < totalBytes) {
            store(read(0, (int) Math.min(buffer.length, totalBytes - receivedBytes)), totalBytes);
        }
    }

    /** The last bytes of each read are held back, since they may be the start of the mark. */
    private void receiveUpTo(byte[] mark) throws IOException {
        int held = 0;
        while (true) {
            int filled = held + read(held, buffer.length - held);
            int end = indexOf(mark, filled);
            if (end >= 0) {
                store(end, UNKNOWN);
                return;
            }
            held = Math.min(filled, MARK_BYTES - 1);
            store(filled - held, UNKNOWN);
            System.arraycopy(buffer, filled - held, buffer, 0, held);
        }
    }

    private int indexOf(byte[] mark, int filled) {
        for (int at = 0; at + MARK_BYTES <= filled; at++) {
            if (buffer[at] == mark[0] && Arrays.equals(buffer, at, at + MARK_BYTES, mark, 0, MARK_BYTES)) {
                return at;
            }
        }
        return -1;
    }

    private void store(int count, long totalBytes) throws IOException {
        try {
            target.write(buffer, 0, count);
        } catch (IOException e) {
            throw FileErrors.explain("its snapshot cannot be written", e);
        }
        receivedBytes += count;
        progress.report("Received " + (receivedBytes >> 20) + " MiB from " + server, receivedBytes, totalBytes);
    }

    private String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (read(0, 1); buffer[0] != '\n' && line.length() < MAX_LINE_BYTES; read(0, 1)) {
            line.append((char) Byte.toUnsignedInt(buffer[0]));
        }
        return line.toString().stripTrailing();
    }

    private int read(int from, int maxBytes) throws IOException {
        int count = input.read(buffer, from, maxBytes);
        if (count < 0) {
            throw new EOFException(
                    "it closed the connection after " + receivedBytes + " bytes of its snapshot. Its log may say why");
        }
        return count;
    }
}
