package dev.ebb.server.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.TestNode;
import dev.ebb.keyspace.Keyspace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Any file loads or is refused, and leaks nothing. What has loaded can be saved and loaded again. */
public final class RdbTarget {
    private static final TestNode NODE = new TestNode();

    private RdbTarget() {}

    /** Makes Jazzer build the node first. Instrumenting its classes is slow, and would count against an input's time. */
    public static void fuzzerInitialize() {
        NODE.runChores();
    }

    public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
        Keyspace keyspace = NODE.engine.keyspace();
        long emptyBytes = empty(keyspace);
        // A checksum of zero is not checked, so mutations get past it.
        NODE.disk.put(NODE.engine.rdb().file(), Arrays.copyOf(bytes, bytes.length + Long.BYTES));
        List<IOException> failures = new ArrayList<>();
        try {
            NODE.engine.rdb().load(NODE.engine.loader(), header -> {}, failures::add);
        } catch (IOException e) {
            failures.add(e);
        }
        NODE.runChores();
        if (failures.get(0) == null) {
            long keys = keyspace.size();
            NODE.reload();
            assertThat(keyspace.size()).isEqualTo(keys);
        }
        assertThat(empty(keyspace)).isEqualTo(emptyBytes);
    }

    private static long empty(Keyspace keyspace) {
        // A database takes a little memory from its first use on.
        IntStream.range(0, keyspace.databaseCount()).forEach(keyspace::database);
        keyspace.flushAll();
        NODE.runChores();
        NODE.effects();
        return keyspace.memory().usedBytes() + keyspace.memory().doomedBytes();
    }
}
