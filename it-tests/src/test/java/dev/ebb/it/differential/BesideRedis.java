package dev.ebb.it.differential;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ebb.client.Client;
import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Server;
import dev.ebb.lab.cluster.Loopback;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Gives each test a connection to an empty Ebb, and one to an empty Redis 8.8. */
abstract class BesideRedis {
    @RegisterExtension
    final Processes processes = new Processes();

    Server ebbServer;
    Server redisServer;
    Client ebb;
    Client redis;

    @BeforeEach
    void startBoth() throws IOException {

        redisServer = processes.redis("--save", "").start();
        assumeTrue(
                redisServer.info().text("redis_version").startsWith("8.8."),
                "skipped: the replies compared are those of Redis 8.8");
        redisServer.client().configSet("locale-collate", "C");
        ebbServer = processes.embedded("--save", "").start();
        ebb = Client.connect(Loopback.HOST, ebbServer.port(), Patience.LIMIT);
        redis = Client.connect(Loopback.HOST, redisServer.port(), Patience.LIMIT);
    }

    @AfterEach
    void disconnect() throws IOException {
        if (redis != null) {
            ebb.close();
            redis.close();
        }
    }
}
