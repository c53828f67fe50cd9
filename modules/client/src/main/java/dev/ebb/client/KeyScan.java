package dev.ebb.client;

import dev.ebb.base.bytes.Slice;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** One pass of SCAN over the database that a connection has selected. As with SCAN, a key may come twice. */
public final class KeyScan {
    private static final String START = "0";
    private static final String KEYS_PER_PAGE = "500";

    private final Caller server;
    private final List<String> options;
    private String cursor = START;
    private boolean isDone;

    /** Runs a command, and throws an error reply, as {@link Client#call} does. */
    public interface Caller {
        Reply call(String... command) throws IOException;
    }

    public KeyScan(Caller server) {
        this(server, "COUNT", KEYS_PER_PAGE);
    }

    /** @param options the words that follow the cursor, such as MATCH and a pattern */
    public KeyScan(Caller server, String... options) {
        this.server = server;
        this.options = List.of(options);
    }

    public boolean hasNextPage() {
        return !isDone;
    }

    /** A page may be empty though more follow. */
    public List<Slice> nextPage() throws IOException {
        List<Reply> page = server.call(Stream.concat(Stream.of("SCAN", cursor), options.stream())
                        .toArray(String[]::new))
                .items();
        cursor = page.get(0).text();
        isDone = cursor.equals(START);
        return page.get(1).items().stream().map(Reply::bytes).toList();
    }
}
