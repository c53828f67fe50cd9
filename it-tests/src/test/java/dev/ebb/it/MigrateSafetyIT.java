package dev.ebb.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.it.harness.Caller;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** MIGRATE sends nothing that a reply could not have shown. */
class MigrateSafetyIT {
    @RegisterExtension
    final Processes processes = new Processes();

    @ParameterizedTest
    @CsvSource({
        "everysec, MIGRATE 127.0.0.1 %d k 0 30000",
        "always, MIGRATE 127.0.0.1 %d k 0 30000",
        "always, MULTI|MIGRATE 127.0.0.1 %d k 0 30000|EXEC"
    })
    void aPipelinedWriteIsInTheAofBeforeTheTargetIsCalled(String policy, String requests) throws IOException {
        Server source = processes
                .embedded("--appendonly", "yes", "--appendfsync", policy)
                .start();
        InetAddress loopback = InetAddress.getByName("127.0.0.1");
        try (ServerSocket target = new ServerSocket(0, 1, loopback);
                Socket client = new Socket(loopback, source.port())) {
            String pipeline = "SET k unreleased|" + requests.formatted(target.getLocalPort()) + "|";
            client.getOutputStream().write(pipeline.replace("|", "\r\n").getBytes(ISO_8859_1));

            target.setSoTimeout((int) Patience.LIMIT.toMillis());
            try (Socket unanswered = target.accept()) {
                assertThat(source.dir().resolve("appendonlydir/appendonly.aof.1.incr.aof"))
                        .content(ISO_8859_1)
                        .contains("unreleased");
            }
        }
    }

    @Test
    void underAlwaysAScriptMayMoveSeveralKeysButNotAfterAWriteOfItsOwn() {
        Server source = processes
                .embedded("--appendonly", "yes", "--appendfsync", "always")
                .start();
        Server target = processes.embedded().start();
        Caller db = new Caller(source);
        String move = " redis.call('MIGRATE', '127.0.0.1', " + target.port() + ", '%s', 0, 30000)";
        db.call("MSET", "a", "1", "b", "2");

        assertThat(db.call("EVAL", "redis.call('SET', 'c', 3)" + move.formatted("c"), "0"))
                .startsWith("ERR MIGRATE cannot follow a change");
        db.call("EVAL", move.formatted("a") + move.formatted("b"), "0");
        assertThat(target.client().keys("*")).containsOnly("a", "b");

        db.call("CONFIG", "SET", "appendfsync", "everysec");
        db.call("EVAL", "redis.call('SET', 'c', 4)" + move.formatted("c"), "0");
        assertThat(target.client().get("c")).isEqualTo("4");
    }
}
