package dev.ebb.it;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.XAddParams;

/** Values that are larger than the server's whole heap. */
class HugeValuesIT {
    private static final int VALUE_BYTES = 33 << 20;

    @RegisterExtension
    final Processes processes = new Processes();

    @Test
    void theyAreLoggedSavedCopiedAndLoaded() {
        byte[] value = new byte[VALUE_BYTES];
        Arrays.fill(value, (byte) 'x');
        Server server = processes
                .ebb("--appendonly", "yes", "--save", "", "--auto-aof-rewrite-percentage", "0")
                .withJavaOptions("-Xmx32m")
                .start();
        Jedis client = server.client();
        client.set(bytes("string"), value);
        client.xadd(bytes("stream"), XAddParams.xAddParams(), Map.of(bytes("field"), value));
        client.hset(bytes("hash"), bytes("field"), value);
        client.restore("restored", 0, client.dump("hash"));
        client.copy("restored", "hash", true);
        client.del("restored");

        Jedis fromLog = server.kill().start().client();
        assertWhole(fromLog, value);

        fromLog.bgrewriteaof();
        Patience.await("the rewrite").until(() -> server.info().number("aof_rewrite_in_progress") == 0);
        assertThat(server.info().number("aof_rewrites_consecutive_failures")).isZero();
        assertWhole(server.kill().start().client(), value);
    }

    private static void assertWhole(Jedis client, byte[] value) {
        assertThat(Arrays.mismatch(client.get(bytes("string")), value)).isEqualTo(-1);
        assertThat(Arrays.mismatch(client.hget(bytes("hash"), bytes("field")), value))
                .isEqualTo(-1);
        assertThat(client.xlen("stream")).isOne();
    }

    private static byte[] bytes(String text) {
        return text.getBytes(US_ASCII);
    }
}
