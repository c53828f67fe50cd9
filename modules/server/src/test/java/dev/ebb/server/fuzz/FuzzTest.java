package dev.ebb.server.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.aof.format.AofBatch;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.seeds.Seeds;
import dev.ebb.commands.TestNode;
import dev.ebb.rdb.SavedPosition;
import dev.ebb.rdb.format.Listpack;
import dev.ebb.rdb.format.RdbOutput;
import dev.ebb.server.config.ConfigTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs Jazzer on each parser, from the seed of the run. {@code -Debb.fuzzRuns} gives each more inputs, for up to a minute. */
class FuzzTest {
    private static final int RUNS = Integer.getInteger("ebb.fuzzRuns", Boolean.getBoolean("ebb.soak") ? 20_000 : 2000);

    @TempDir
    Path folder;

    @Test
    void requests() throws Exception {
        fuzz(RespTarget.class, utf8("*2\r\n$3\r\nGET\r\n$1\r\nk\r\nSET \"a\\x41\" 'b'\r\n*0\r\n"));
    }

    @Test
    void configuration() throws Exception {
        fuzz(
                ConfigTarget.class,
                utf8(
                        "\ufeff# note\r\nhz 20\nmaxmemory 1GB\npassword \"a\\n b\"\nsave 1 2\nsave ''\npatterns a* 'b c'\n"));
    }

    @Tag("soak")
    @Test
    void logs() throws Exception {
        AofBatch batch = new AofBatch(ChunkPool.standalone());
        ByteSink log = new ByteSink();
        byte[] transaction = utf8("*1\r\n$5\r\nMULTI\r\n*2\r\n$3\r\nDEL\r\n$1\r\nk\r\n*1\r\n$4\r\nEXEC\r\n");
        batch.accept(Slice.of(transaction));
        batch.seal(new SavedPosition("stream", 7, 0), TestNode.START_MS);
        log.append(batch.line());
        log.append(transaction);
        log.append("#TS:1\r\n");
        log.append(transaction);

        fuzz(AofTarget.class, log.toBytes());
    }

    @Tag("soak")
    @Test
    void snapshots() throws Exception {
        fuzz(
                RdbTarget.class,
                snapshotOf(
                        "SET s " + "long".repeat(20) + " EX 9",
                        "SET n 300",
                        "RPUSH l a 1",
                        "SADD t a b",
                        "ZADD z 1.5 a"),
                snapshotOf("HSET h a 1 b 2", "HEXPIRE h 9 FIELDS 1 a"),
                snapshotOf(
                        "XADD x 1-1 a 1",
                        "XADD x 2-1 b 2",
                        "XGROUP CREATE x g 0",
                        "XREADGROUP GROUP g c COUNT 1 STREAMS x >"),
                listpackSnapshot());
    }

    /** Ebb writes none of Redis's packed forms of a hash, a sorted set or a set, but reads them. */
    private static byte[] listpackSnapshot() {
        RdbOutput file = new RdbOutput();
        file.append("REDIS0011");
        for (int form : new int[] {16, 17, 20}) {
            file.append(form);
            file.string("key" + form);
            file.string(new Listpack().add(Slice.of("member")).add(300).encode());
        }
        file.append(0xff);
        return file.toBytes();
    }

    private static byte[] snapshotOf(String... commands) throws IOException {
        try (TestNode node = new TestNode()) {
            node.expect(String.join("\n", commands));
            node.reload();
            byte[] file = node.disk.bytesOf(node.engine.rdb().file());
            return Arrays.copyOf(file, file.length - Long.BYTES);
        }
    }

    private void fuzz(Class<?> target, byte[]... examples) throws IOException, InterruptedException {
        Path corpus = Files.createDirectory(folder.resolve("corpus"));
        for (int i = 0; i < examples.length; i++) {
            Files.write(corpus.resolve("example-" + i), examples[i]);
        }
        Path log = folder.resolve("log");
        Process jazzer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-XX:MaxDirectMemorySize=256m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.util.logging.config.file=" + Files.createFile(folder.resolve("no-logging")),
                        "-cp",
                        System.getProperty("java.class.path"),
                        "com.code_intelligence.jazzer.Jazzer",
                        "--target_class=" + target.getName(),
                        "--instrumentation_includes=dev.ebb.**",
                        "--custom_hook_includes=dev.ebb.**",
                        "-seed=" + Seeds.ofRun(),
                        "-runs=" + RUNS,
                        "-max_total_time=60",
                        "-max_len=1024",
                        "-rss_limit_mb=2048",
                        "-timeout=20",
                        corpus.toString())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            int status = jazzer.waitFor();
            String findings =
                    Files.readString(log, ISO_8859_1).replaceAll("(?m)^(INFO: |#\\d+\\s+(NEW|REDUCE)).*\\n", "");
            assertThat(status).as(findings).isZero();
            assertThat(findings).containsPattern("Done \\d+ runs");
        } finally {
            jazzer.destroyForcibly();
        }
    }

    private static byte[] utf8(String text) {
        return text.getBytes(UTF_8);
    }
}
