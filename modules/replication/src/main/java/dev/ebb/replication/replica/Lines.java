package dev.ebb.replication.replica;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.replication.link.Link;
import dev.ebb.resp.Request;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The one-line replies that come before a snapshot or the stream. */
final class Lines {
    private static final int MAX_LINE_BYTES = 4096;

    private Lines() {}

    /** Removes the first line, or returns null if it has yet to end. Blank lines only keep the link alive. */
    static @Nullable String take(ByteChain input) throws SyncException {
        int start = 0;
        for (int at = 0; at < input.size(); at++) {
            if (at - start > MAX_LINE_BYTES) {
                throw new SyncException("it sent a line of over " + MAX_LINE_BYTES + " bytes");
            }
            if (input.byteAt(at) == '\n') {
                byte[] bytes = new byte[at - start];
                input.copyTo(start, bytes, 0, bytes.length);
                String line = new String(bytes, ISO_8859_1).strip();
                start = at + 1;
                if (!line.isEmpty()) {
                    input.removeFirst(start);
                    return line;
                }
            }
        }
        input.removeFirst(start);
        return null;
    }

    static SyncException unexpected(String question, String line) {
        return new SyncException("it answered " + question + " with " + Words.quote(Slice.of(line)));
    }

    static void send(Link link, List<String> command) {
        link.send(Slice.of(Request.of(command.toArray(String[]::new)).toBytes()));
    }
}
