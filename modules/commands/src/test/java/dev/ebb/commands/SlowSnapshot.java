package dev.ebb.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.resp.Request;

/** Puts a {@link TestNode} under a snapshot that makes no progress until the test runs the chores. */
public final class SlowSnapshot {
    private static final String SMALL_VALUE = "x".repeat(100_000);
    private static final int SMALL_KEYS = 400;

    private SlowSnapshot() {}

    /** Makes a list of ten elements that is too big to be saved at once. */
    public static void addBigList(TestNode node, String key) {
        for (int i = 0; i < 10; i++) {
            node.ask("RPUSH", key, SMALL_VALUE);
        }
    }

    public static void start(TestNode node) {
        node.expect("BGSAVE");
        node.engine.snapshots().startNext();
        assertThat(node.engine.keyspace().isGuarded()).isTrue();
    }

    /** Adds keys, starts a snapshot, and overwrites them until its buffers are full. */
    public static void startCongested(TestNode node) {
        for (int i = 0; i < SMALL_KEYS; i++) {
            node.ask("SET", "filler:" + i, SMALL_VALUE);
        }
        start(node);
        TestClient writer = node.connect();
        for (int i = 0; i < SMALL_KEYS && !node.engine.keyspace().isCongested(); i++) {
            writer.send(Request.of("SET", "filler:" + i, "new"));
        }
        assertThat(node.engine.keyspace().isCongested()).isTrue();
    }
}
