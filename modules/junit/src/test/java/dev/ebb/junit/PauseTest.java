package dev.ebb.junit;

import static dev.ebb.junit.Calls.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.ebb.client.Client;
import dev.ebb.resp.Reply;
import dev.ebb.resp.Request;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PauseTest {
    @Test
    @WithEbb
    void aPausedNodeAcceptsConnectionsAndAnswersOnlyWhenItResumes(EmbeddedEbb ebb) throws IOException {
        EbbNode node = ebb.primary();
        node.pause();
        node.pause();
        try (Client patient = Calls.connect(node)) {
            patient.sendEncoded(Request.of("INCR", "visits").toBytes());
            assertSilent(node);

            node.resume();
            node.resume();
            assertThat(patient.read()).isEqualTo(Reply.integer(1));
        }
    }

    @Test
    @WithEbb(directives = "appendonly yes")
    void whatWasSentDuringAPauseIsLostInACrash(EmbeddedEbb ebb) throws IOException {
        try (Client client = Calls.connect(ebb.primary())) {
            client.call("SET", "key", "before");
            ebb.primary().pause();
            client.sendEncoded(Request.of("SET", "key", "during").toBytes());

            ebb.primary().restart();
            assertThatThrownBy(client::read).isInstanceOf(IOException.class);
        }
        assertThat(call(ebb.primary(), "GET", "key")).isEqualTo("before");
    }

    @Test
    @WithEbb(replicas = 2)
    void aPausedReplicaIsNotAwaitedAndHearsOfAPromotionWhenItResumes(EmbeddedEbb ebb) throws IOException {
        EbbNode sleeper = ebb.replicas().get(0);
        EbbNode heir = ebb.replicas().get(1);
        sleeper.pause();
        ebb.primary().pause();
        heir.promote();
        call(heir, "SET", "key", "new");
        ebb.advanceClock(Duration.ofSeconds(1));
        ebb.awaitReplication();

        sleeper.resume();
        ebb.awaitReplication();
        assertThat(call(sleeper, "GET", "key")).isEqualTo("new");
    }

    @Test
    @WithEbb(directives = "busy-reply-threshold 10")
    void anEndlessScriptCanBePausedAndClosed(EmbeddedEbb ebb) throws IOException {
        try (Client client = Calls.connect(ebb.primary())) {
            client.sendEncoded(Request.of("EVAL", "while true do end", "0").toBytes());
            await().until(() -> call(ebb.primary(), "GET", "key").startsWith("BUSY"));

            ebb.primary().pause();
            assertSilent(ebb.primary());
            ebb.close();
            assertThatThrownBy(client::read).isInstanceOf(IOException.class);
        }
    }

    @Test
    @WithEbb
    void whatNeedsAnAnswerIsRefused(EmbeddedEbb ebb) {
        EbbNode node = ebb.primary();
        node.pause();
        assertThatIllegalStateException().isThrownBy(node::promote).withMessageContaining("node-1 is paused");
        assertThatIllegalStateException().isThrownBy(ebb::awaitReplication).withMessageContaining("is paused");

        node.crash();
        assertThatIllegalStateException().isThrownBy(node::pause).withMessageContaining("node-1 is down");
    }

    private static void assertSilent(EbbNode node) throws IOException {
        try (Client hasty = Client.connect(node.host(), node.port(), Duration.ofMillis(100))) {
            assertThatThrownBy(() -> hasty.ask("PING")).isInstanceOf(SocketTimeoutException.class);
        }
    }
}
