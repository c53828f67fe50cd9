package dev.ebb.junit;

import static dev.ebb.junit.Calls.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.ebb.client.Client;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.RepetitionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

/** On Spring alone. The projects in {@code examples} do the same on Spring Boot, with its clients. */
@WithEbb
@SpringJUnitConfig(SpringContextTest.Application.class)
@TestPropertySource(
        properties = {
            "spring.data.redis.port=1",
            "spring.data.redis.password=secret",
            "spring.data.redis.url=redis://127.0.0.1:1"
        })
class SpringContextTest {
    @Autowired
    EmbeddedEbb ebb;

    static class Application {
        Application(EmbeddedEbb ebb) throws IOException {
            call(ebb.primary(), "SET", "changed", "at start");
            call(ebb.primary(), "SET", "expiring", "at start", "EX", "3600");
            call(ebb.primary(), "XGROUP", "CREATE", "orders", "kitchen", "$", "MKSTREAM");
        }
    }

    @Test
    void theContextIsPointedAtTheServersThatATestGets(
            EmbeddedEbb parameter,
            @Autowired EmbeddedEbb autowired,
            @Value("${spring.data.redis.port}") int port,
            @Value("${spring.data.redis.password}") String password,
            @Value("${spring.data.redis.url}") String url) {
        assertThat(ebb).isSameAs(parameter).isSameAs(autowired);
        assertThat(port).isEqualTo(ebb.primary().port());
        assertThat(password).isEmpty();
        assertThat(url).isEqualTo(ebb.primary().uri());
    }

    @Test
    @WithEbb(replicas = 1)
    void aMethodThatAsksForOtherServersGetsItsOwn(EmbeddedEbb own) {
        assertThat(own.nodes()).hasSize(2);
        assertThat(ebb.nodes()).hasSize(1);
    }

    @Nested
    class WithNoLastingFault {
        private static final Set<EmbeddedEbb> SEEN = new HashSet<>();

        @RepeatedTest(2)
        void theKeysAndTheClockGoBackOnTheSameServers() throws IOException {
            SEEN.add(ebb);
            assertThat(SEEN).hasSize(1);
            try (Client client = Calls.connect(ebb.primary())) {
                assertThat(client.call("SET", "changed", "by a test", "GET").text())
                        .isEqualTo("at start");
                assertThat(client.call("TTL", "expiring").number()).isBetween(3000L, 3600L);
                assertThat(client.call("TIME").items().get(0).text())
                        .asLong()
                        .isLessThanOrEqualTo(System.currentTimeMillis() / 1000);
                client.call("SELECT", "5");
                assertThat(client.call("INCR", "added").number()).isOne();
            }
            ebb.primary().pause();
            ebb.primary().resume();
            ebb.advanceClock(Duration.ofDays(1));
            assertThat(call(ebb.primary(), "GET", "expiring")).isEqualTo("nil");
        }
    }

    @Nested
    class WithWhatCannotBeUndone {
        private static final List<EmbeddedEbb> SEEN = new ArrayList<>();

        @ParameterizedTest
        @ValueSource(
                strings = {"crash", "restart", "pause", "close", "password", "new group", "future entry", "nothing"})
        void theNextTestGetsANewContext(String deed) throws IOException {
            assertThat(SEEN).doesNotContain(ebb);
            SEEN.forEach(earlier -> assertThatIllegalStateException().isThrownBy(earlier.primary()::restart));
            SEEN.add(ebb);
            EbbNode node = ebb.primary();
            assertThat(call(node, "GET", "changed")).isEqualTo("at start");
            switch (deed) {
                case "crash" -> node.crash();
                case "restart" -> node.restart();
                case "pause" -> node.pause();
                case "close" -> ebb.close();
                case "password" -> call(node, "CONFIG", "SET", "requirepass", "secret");
                case "new group" -> {
                    call(node, "XGROUP", "CREATE", "orders", "late", "$");
                    call(node, "XGROUP", "CREATECONSUMER", "orders", "late", "listener");
                }
                case "future entry" -> {
                    ebb.advanceClock(Duration.ofDays(1));
                    call(node, "XADD", "orders", "*", "item", "tea");
                }
                default -> {}
            }
        }
    }

    @Nested
    class WithABeforeAllThatTakesTheServers {
        @BeforeAll
        static void fill(EmbeddedEbb ebb) throws IOException {
            call(ebb.primary(), "SET", "steps", "0");
        }

        @RepeatedTest(2)
        void theTestsBuildOnEachOther(RepetitionInfo step) throws IOException {
            assertThat(call(ebb.primary(), "INCR", "steps")).asInt().isEqualTo(step.getCurrentRepetition());
        }
    }
}
