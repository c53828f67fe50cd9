package dev.ebb.junit;

import static dev.ebb.junit.Calls.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ebb.base.bytes.Slice;
import dev.ebb.client.Client;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EmbeddedEbbTest {
    @Test
    @WithEbb(replicas = 1)
    void advancingTheClockExpiresKeysEverywhereAndOutlastsARestart(EmbeddedEbb ebb) throws IOException {
        EbbNode replica = ebb.replicas().get(0);
        call(ebb.primary(), "SET", "code", "1", "EX", "7200");
        call(ebb.primary(), "SAVE");

        ebb.advanceClock(Duration.ofHours(1));
        ebb.primary().restart();
        ebb.awaitReplication();
        assertThat(Long.parseLong(call(replica, "TTL", "code"))).isBetween(3000L, 3600L);

        ebb.advanceClock(Duration.ofHours(1).plusMillis(1));
        assertThat(call(ebb.primary(), "GET", "code")).isEqualTo("nil");
        ebb.awaitReplication();
        assertThat(call(replica, "DBSIZE")).isEqualTo("0");
    }

    @Test
    @WithEbb
    void advancingTheClockAgesKeysAndEndsNoWait(EmbeddedEbb ebb) throws IOException {
        call(ebb.primary(), "SET", "key", "1");
        try (Client waiter = Calls.connect(ebb.primary())) {
            waiter.send(Stream.of("BLPOP", "jobs", "600").map(Slice::of).toList());
            await().until(() -> call(ebb.primary(), "INFO", "clients").contains("blocked_clients:1"));

            ebb.advanceClock(Duration.ofHours(1));

            assertThat(Long.parseLong(call(ebb.primary(), "OBJECT", "IDLETIME", "key")))
                    .isGreaterThanOrEqualTo(3600);
            call(ebb.primary(), "RPUSH", "jobs", "one");
            assertThat(waiter.read()).isEqualTo(Reply.bulks("jobs", "one"));
        }
    }

    @ParameterizedTest
    @CsvSource({"appendonly yes, kept", "save 3600 1, nil"})
    void aCrashKeepsOnlyWhatWasInAFile(String directive, String found) throws IOException {
        try (EmbeddedEbb ebb = EmbeddedEbb.start(directive)) {
            call(ebb.primary(), "SET", "key", "kept");

            ebb.primary().crash();
            assertThatThrownBy(() -> call(ebb.primary(), "PING")).isInstanceOf(ConnectException.class);
            ebb.primary().restart();

            assertThat(call(ebb.primary(), "GET", "key")).isEqualTo(found);
        }
    }

    @Test
    @WithEbb(directives = {"appendonly yes", "busy-reply-threshold 10"})
    void aCrashEndsAnEndlessScriptAndDropsItsWrites(EmbeddedEbb ebb) throws IOException {
        try (Client client = Calls.connect(ebb.primary())) {
            client.send(Stream.of("EVAL", "redis.call('SET', 'half', 1) while true do end", "0")
                    .map(Slice::of)
                    .toList());
            await().until(() -> call(ebb.primary(), "GET", "half").startsWith("BUSY"));

            ebb.primary().restart();
        }
        assertThat(call(ebb.primary(), "GET", "half")).isEqualTo("nil");
    }

    @Test
    @WithEbb(replicas = 2)
    void aCutHoldsOneLinkUntilItIsHealed(EmbeddedEbb ebb) throws IOException {
        EbbNode far = ebb.replicas().get(0);
        ebb.cut(far, ebb.primary());
        call(ebb.primary(), "SET", "key", "new");
        ebb.awaitReplication();
        assertThat(call(ebb.replicas().get(1), "GET", "key")).isEqualTo("new");
        assertThat(call(far, "GET", "key")).isEqualTo("nil");

        ebb.heal(ebb.primary(), far);
        ebb.awaitReplication();
        assertThat(call(far, "GET", "key")).isEqualTo("new");
    }

    @Test
    @WithEbb(replicas = 1)
    void aDelayHoldsAWriteBackUntilItIsHealed(EmbeddedEbb ebb) throws IOException {
        EbbNode replica = ebb.replicas().get(0);
        ebb.delay(ebb.primary(), replica, Duration.ofHours(1));
        try (Client client = Calls.connect(ebb.primary())) {
            client.call("SET", "key", "new");
            assertThat(client.call("WAIT", "1", "100").number()).isZero();

            ebb.heal(ebb.primary(), replica);
            assertThat(client.call("WAIT", "1", "0").number()).isOne();
        }
    }

    @Test
    @WithEbb(replicas = 2)
    void aDeposedPrimaryTakesWritesUntilItRestartsAsAReplica(EmbeddedEbb ebb) throws IOException {
        EbbNode old = ebb.primary();
        EbbNode heir = ebb.replicas().get(0);
        EbbNode other = ebb.replicas().get(1);

        heir.promote();
        assertThat(ebb.primary()).isSameAs(heir);
        assertThat(ebb.replicas()).containsExactly(old, other);
        assertThat(call(old, "SET", "key", "old")).isEqualTo("OK");
        call(heir, "SET", "key", "new");
        ebb.awaitReplication();
        assertThat(call(other, "GET", "key")).isEqualTo("new");

        old.restart();
        ebb.awaitReplication();
        assertThat(call(old, "GET", "key")).isEqualTo("new");
    }

    @Test
    @WithEbb(
            replicas = 1,
            directives = {"requirepass 'open sesame'", "masterauth 'open sesame'"})
    void aPasswordStopsClientsButNotAPromotion(EmbeddedEbb ebb) throws IOException {
        ebb.replicas().get(0).promote();

        try (Client client = Calls.connect(ebb.primary())) {
            assertThat(client.ask("SET", "key", "1").text()).startsWith("NOAUTH");
            client.call("AUTH", "open sesame");
            assertThat(client.ask("SET", "key", "1")).isEqualTo(Reply.ok());
        }
    }

    @Test
    @WithEbb
    void aDamagedFileFailsTheRestartByName(EmbeddedEbb ebb) throws IOException {
        try (Client client = Calls.connect(ebb.primary())) {
            Path folder =
                    Path.of(client.call("CONFIG", "GET", "dir").items().get(1).text());
            Files.writeString(folder.resolve("dump.rdb"), "REDIS0011 and no more");
        }

        assertThatThrownBy(ebb.primary()::restart)
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContainingAll("node-1 does not start", "dump.rdb");
    }

    @Test
    @WithEbb
    void aTakenPortFailsTheRestart(EmbeddedEbb ebb) throws IOException {
        EbbNode node = ebb.primary();
        node.crash();

        try (ServerSocket squatter = new ServerSocket(node.port(), 1, InetAddress.getByName(node.host()))) {
            assertThatThrownBy(node::restart).hasMessageContaining("Cannot listen on 127.0.0.1:" + node.port());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "maxmemroy 1mb, unknown directive 'maxmemroy'",
        "appendonly perhaps, appendonly",
        "Port 6379, sets the directive 'port' itself",
        "--hz 10, one line of a configuration file",
        "'', one line of a configuration file"
    })
    void aBadDirectiveIsNamed(String directive, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> EmbeddedEbb.start(directive))
                .withMessageContaining(message);
    }

    @Test
    @WithEbb(replicas = 1)
    void misuseIsExplained(EmbeddedEbb ebb) {
        EbbNode node = ebb.primary();
        assertThatIllegalArgumentException().isThrownBy(() -> EmbeddedEbb.startWithReplicas(-1));
        assertThatIllegalArgumentException().isThrownBy(() -> ebb.cut(node, node));
        assertThatIllegalArgumentException().isThrownBy(() -> ebb.advanceClock(Duration.ofSeconds(-1)));
        try (EmbeddedEbb another = EmbeddedEbb.start()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> ebb.cut(ebb.replicas().get(0), another.primary()));
        }

        assertThatThrownBy(() -> call(node, "SHUTDOWN")).isInstanceOf(IOException.class);
        node.crash();
        assertThatIllegalStateException().isThrownBy(node::promote).withMessageContaining("node-1 is down");
        assertThatIllegalStateException().isThrownBy(ebb::awaitReplication).withMessageContaining("is down");

        ebb.close();
        assertThatIllegalStateException().isThrownBy(node::restart).withMessageContaining("closed");
    }
}
