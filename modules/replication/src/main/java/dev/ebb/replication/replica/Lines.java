package dev.ebb.replication.replica;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.bytes.Words;
import dev.ebb.replication.link.Link;
import dev.ebb.resp.RespWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The one-line replies that come before a snapshot or the stream. */
final class Lines {
    private static final int MAX_LINE_BYTES = 4096;

    private Lines() {}

    /** Removes the first line, or returns null if it has yet to end. Blank lines only keep the link alive. */
    static @Nullable String take(ByteSink input) throws SyncException {
        int start = 0;
        for (int at = 0; at < input.size(); at++) {
            if (at - start > MAX_LINE_BYTES) {
                throw new SyncException("it sent a line of over " + MAX_LINE_BYTES + " bytes");
            }
            if (input.array()[at] == '\n') {
                String line = new String(input.array(), start, at - start, ISO_8859_1).strip();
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
        RespWriter writer = new RespWriter();
        writer.strings(command);
        link.send(Slice.of(writer.toBytes()));
    }
}
