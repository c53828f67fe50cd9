package dev.ebb.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.util.RedisInputStream;
import redis.clients.jedis.util.SafeEncoder;

/** What an operator can do with a replica that has loaded part of a snapshot whose rest does not come. */
class StalledSyncIT {
    private static final String ID = "a".repeat(40);
    private static final int KEYS = 50_000;

    @RegisterExtension
    final Processes processes = new Processes();

    private final Server replica = processes.server("embedded");
    private int primaryPort;

    @AutoClose
    private Socket link;

    @BeforeEach
    void stallDuringTheLoad() throws IOException {
        replica.start("--save", "3600 1");
        try (ServerSocket primary = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            primary.setSoTimeout((int) Patience.LIMIT.toMillis());
            primaryPort = primary.getLocalPort();
            replica.client().replicaof("127.0.0.1", primaryPort);
            link = primary.accept();
            sendPartOfASnapshot(link);
        }
        Patience.await("some keys to be loaded")
                .until(() -> replica.client().info().contains("db0:"));
    }

    @Test
    void aPromotionInATransactionAsSentinelSendsItGivesAnEmptyPrimary() {
        Caller sentinel = new Caller(replica);
        assertThat(sentinel.call("CONFIG", "SET", "appendonly", "yes")).isEqualTo("OK");
        sentinel.call("MULTI");
        sentinel.call("SLAVEOF", "NO", "ONE");
        sentinel.call("CLIENT", "KILL", "TYPE", "pubsub");

        assertThat(sentinel.call("EXEC")).isEqualTo("[OK, 0]");
        assertThat(replica.client().dbSize()).isZero();
        assertThat(replica.info().number("master_repl_offset")).isZero();
        assertThat(sentinel.call("REPLCONF", "ebb-origin", "?"))
                .startsWith("ORIGIN")
                .doesNotContain(ID);

        replica.client().set("own", "1");
        assertThat(replica.restart("--appendonly", "yes").client().keys("*")).containsExactly("own");
    }

    @Test
    void anotherPrimaryTakesItsPlace() {
        Server other = processes.server("embedded").start();
        other.client().set("theirs", "1");

        assertThat(replica.client().replicaof("127.0.0.1", other.port())).isEqualTo("OK");

        assertThat(replica.awaitSyncWith(other).client().keys("*")).containsExactly("theirs");
    }

    @Test
    void aRequestThatChangesNothingLeavesItLoading() {
        Caller caller = new Caller(replica);

        assertThat(caller.call("REPLICAOF", "127.0.0.1", Integer.toString(primaryPort)))
                .startsWith("OK Already");
        assertThat(caller.call("REPLICAOF", "127.0.0.1", "x")).startsWith("ERR");

        assertThat(List.of("DBSIZE", "SAVE", "BGSAVE", "BGREWRITEAOF", "FAILOVER", "SYNC"))
                .allSatisfy(command -> assertThat(caller.call(command)).startsWith("LOADING"));
    }

    @Test
    void aShutdownThatOwesAnAofEndsAndSavesNoKey() {
        replica.client().configSet("appendonly", "yes");

        replica.shutDown();

        assertThat(replica.dir().resolve("dump.rdb")).doesNotExist();
        assertThat(replica.start("--appendonly", "yes").client().dbSize()).isZero();
    }

    private static void sendPartOfASnapshot(Socket link) throws IOException {
        link.setSoTimeout((int) Patience.LIMIT.toMillis());
        RedisInputStream questions = new RedisInputStream(link.getInputStream());
        while (!SafeEncoder.encodeObject(Protocol.read(questions)).toString().startsWith("[PSYNC")) {
            link.getOutputStream().write("+OK\r\n".getBytes(ISO_8859_1));
        }
        OutputStream out = new BufferedOutputStream(link.getOutputStream());
        String header = "REDIS0011\u00fa" + string("ebb-origin") + string(ID) + "\u00fe\0";
        out.write(("+FULLRESYNC " + ID + " 0\r\n$99999999\r\n" + header).getBytes(ISO_8859_1));
        for (int i = 0; i < KEYS; i++) {
            out.write(("\0" + string("key:" + i) + string("v".repeat(50))).getBytes(ISO_8859_1));
        }
        out.flush();
    }

    /** RDB's form of a string of under 64 bytes. */
    private static String string(String text) {
        return (char) text.length() + text;
    }
}
