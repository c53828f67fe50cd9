package dev.ebb.server.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.aof.recovery.AofLoad;
import dev.ebb.base.io.MemoryDisk;
import dev.ebb.commands.TestNode;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.resp.Request;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Any log is refused and left as it is, or loads; and then, its torn tail cut, it loads the same again. */
public final class AofTarget {
    private static final Path FILE = Path.of("appendonly.aof.1.incr.aof");
    private static final TestNode NODE = new TestNode();

    private AofTarget() {}

    /** Makes Jazzer build the node first. Instrumenting its classes is slow, and would count against an input's time. */
    public static void fuzzerInitialize() {
        NODE.runChores();
    }

    public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
        MemoryDisk disk = new MemoryDisk();
        disk.put(FILE, bytes);
        List<String> first;
        try {
            first = load(disk);
        } catch (IOException e) {
            assertThat(disk.bytesOf(FILE)).isEqualTo(bytes);
            return;
        }
        byte[] kept = disk.bytesOf(FILE);
        assertThat(load(disk)).isEqualTo(first);
        assertThat(disk.bytesOf(FILE)).isEqualTo(kept).isEqualTo(Arrays.copyOf(bytes, kept.length));
    }

    private static List<String> load(MemoryDisk disk) throws IOException {
        Keyspace keyspace = NODE.engine.keyspace();
        Recorder recorder = new Recorder();
        try (AofLoad load = new AofLoad(keyspace, disk, List.of(FILE), recorder, true)) {
            boolean loaded = false;
            while (!loaded) {
                loaded = load.advance(keyspace.clock().slice());
            }
        } finally {
            keyspace.flushAll();
            NODE.runChores();
        }
        return recorder.applied;
    }

    private static final class Recorder implements Replayer {
        final List<String> applied = new ArrayList<>();
        private final List<String> held = new ArrayList<>();

        @Override
        public ReplayResult apply(Request request) {
            held.add(request.toString());
            if (!held.get(0).equals("MULTI") || request.toString().equals("EXEC")) {
                applied.addAll(held);
                held.clear();
            }
            return isInTransaction() ? ReplayResult.HELD : ReplayResult.APPLIED;
        }

        @Override
        public boolean isInTransaction() {
            return !held.isEmpty();
        }

        @Override
        public int database() {
            return 0;
        }

        @Override
        public void reset(int database) {
            held.clear();
        }
    }
}
