package dev.ebb.it.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.junit.EbbNode;
import dev.ebb.junit.EmbeddedEbb;
import dev.ebb.junit.WithEbb;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

@ResourceLock(Processes.DEFAULT_PORTS)
class ReadmeExampleIT {
    private final List<RedissonClient> clients = new ArrayList<>();

    @Test
    @WithEbb(replicas = 1)
    void aLockIsHeldTwiceAfterAFailover(EmbeddedEbb ebb) {
        EbbNode replica = ebb.replicas().get(0);
        ebb.cut(ebb.primary(), replica);
        assertTrue(redisson(ebb.primary()).getLock("order").tryLock());
        ebb.primary().crash();
        replica.promote();
        assertTrue(redisson(replica).getLock("order").tryLock());
    }

    @Test
    @WithEbb(replicas = 1)
    void aLockThatHasReachedTheReplicaIsHeldOnce(EmbeddedEbb ebb) {
        assertTrue(redisson(ebb.primary()).getLock("order").tryLock());
        ebb.awaitReplication();
        ebb.primary().crash();
        ebb.replicas().get(0).promote();
        assertFalse(redisson(ebb.primary()).getLock("order").tryLock());
    }

    @Test
    void theReadmeShowsTheFirstTestAsItIs() throws IOException {
        Path checkout = Path.of(System.getProperty("ebb.checkout"));
        String source =
                Files.readString(checkout.resolve("it-tests/src/test/java/dev/ebb/it/embedded/ReadmeExampleIT.java"));
        String example = source.substring(source.indexOf("    @Test"), source.indexOf("\n    }") + "\n    }".length());

        assertThat(example).hasLineCount(10);
        assertThat(Files.readString(checkout.resolve("README.md")))
                .contains("```java\n" + example.stripIndent() + "\n```");
    }

    @AfterEach
    void disconnect() {
        clients.forEach(client -> client.shutdown(0, 5, TimeUnit.SECONDS));
    }

    private RedissonClient redisson(EbbNode node) {
        Config config = new Config().setNettyThreads(2).setThreads(2);
        config.useSingleServer()
                .setAddress(node.uri())
                .setConnectionMinimumIdleSize(1)
                .setTimeout((int) Patience.LIMIT.toMillis());
        RedissonClient client = Redisson.create(config);
        clients.add(client);
        return client;
    }
}
