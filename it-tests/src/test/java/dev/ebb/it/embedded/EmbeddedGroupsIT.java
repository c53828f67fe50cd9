package dev.ebb.it.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.junit.EbbNode;
import dev.ebb.junit.EmbeddedEbb;
import dev.ebb.junit.WithEbb;
import java.time.Duration;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;
import redis.clients.jedis.Jedis;

@ResourceLock(Processes.DEFAULT_PORTS)
class EmbeddedGroupsIT {
    @Test
    @WithEbb(members = 3)
    void aWriteSurvivesAPauseOfTheLeader(EmbeddedEbb ebb) {
        EbbNode leader = ebb.primary();
        set(leader, "order", "paid");

        leader.pause();
        assertThat(ebb.primary()).isNotSameAs(leader);
        assertThat(get(ebb.primary(), "order")).isEqualTo("paid");

        set(ebb.primary(), "order", "sent");
        leader.resume();
        ebb.awaitReplication();
        assertThat(get(leader, "order")).isEqualTo("sent");
    }

    @Test
    @Tag("soak")
    @WithEbb(members = 3)
    void aGroupGoesThroughEveryOtherFault(EmbeddedEbb ebb) {
        EbbNode first = ebb.primary();
        ebb.replicas().forEach(follower -> ebb.cut(first, follower));
        EbbNode second = ebb.primary();
        assertThat(second).isNotSameAs(first);
        assertThatIllegalStateException().isThrownBy(first::promote).withMessageContaining("cut off");
        set(second, "order", "paid");
        ebb.nodes().stream().filter(node -> node != first).forEach(node -> ebb.heal(first, node));

        first.promote();
        assertThat(ebb.primary()).isSameAs(first);
        ebb.delay(first, second, Duration.ofMillis(50));
        set(first, "order", "sent");

        first.pause();
        first.crash();
        assertThat(get(ebb.primary(), "order")).isEqualTo("sent");

        ebb.nodes().forEach(EbbNode::crash);
        ebb.nodes().forEach(EbbNode::restart);
        ebb.awaitReplication();
        assertThat(ebb.nodes())
                .allSatisfy(node -> assertThat(get(node, "order")).isEqualTo("sent"));
    }

    @Test
    @WithEbb(shards = 2)
    void eachShardHasItsKeysAndAllHaveOneClock(EmbeddedEbb ebb) {
        assertThat(ebb.nodes()).containsExactly(ebb.primaryOf("b"), ebb.primaryOf("a"));
        assertThat(ebb.replicasOf("a")).isEmpty();
        assertThatIllegalStateException().isThrownBy(ebb::primary).withMessageContaining("primaryOf(key)");
        set(ebb.primaryOf("a"), "a", "kept");
        set(ebb.primaryOf("b"), "b", "expiring");
        long expiring = on(ebb.primaryOf("b"), client -> client.expire("b", 60));
        assertThat(expiring).isOne();

        ebb.advanceClock(Duration.ofMinutes(2));
        ebb.primaryOf("a").restart();
        assertThat(get(ebb.primaryOf("a"), "a")).isEqualTo("kept");
        assertThat(get(ebb.primaryOf("b"), "b")).isNull();
    }

    @Test
    @Tag("soak")
    @WithEbb(shards = 2, members = 3)
    void aShardFailsOverByItself(EmbeddedEbb ebb) {
        EbbNode leader = ebb.primaryOf("a");
        set(leader, "a", "kept");

        leader.crash();
        assertThat(ebb.replicasOf("a")).hasSize(2).contains(leader);
        assertThat(get(ebb.primaryOf("a"), "a")).isEqualTo("kept");

        leader.restart();
        leader.promote();
        assertThat(get(leader, "a")).isEqualTo("kept");
    }

    @Test
    void misuseIsExplained() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> EmbeddedEbb.startGroup(2))
                .withMessageContaining("from 3 to 7");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> EmbeddedEbb.startSharded(6, 3))
                .withMessageContaining("from 1 to 5");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> EmbeddedEbb.startGroup(3, "cluster-enabled yes"))
                .withMessageContaining("'cluster-enabled' itself");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> EmbeddedEbb.startGroup(1, "user default off"))
                .withMessageContaining("default user");
    }

    private static void set(EbbNode node, String key, String value) {
        on(node, client -> client.set(key, value));
    }

    private static String get(EbbNode node, String key) {
        return on(node, client -> client.get(key));
    }

    private static <T> T on(EbbNode node, Function<Jedis, T> call) {
        try (Jedis client = new Jedis(node.host(), node.port(), (int) Patience.LIMIT.toMillis())) {
            return call.apply(client);
        }
    }
}
