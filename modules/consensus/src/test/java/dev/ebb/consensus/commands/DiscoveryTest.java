package dev.ebb.consensus.commands;

import static dev.ebb.commands.TestClient.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.Peer;
import dev.ebb.commands.Restrictions;
import dev.ebb.commands.Session;
import dev.ebb.commands.TestClient;
import dev.ebb.commands.TestNode;
import dev.ebb.commands.declaration.Group;
import dev.ebb.consensus.members.Fitness;
import dev.ebb.consensus.status.StagedGroup;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.resp.Reply;
import dev.ebb.resp.Request;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the follower {@code b} tells Sentinel's clients. */
class DiscoveryTest {
    private static final String SWITCH_TO_C = "[\"message\", \"+switch-master\", \"ebb a 1 c 3\"]";

    @RegisterExtension
    final TestNode node = new TestNode();

    private final StagedGroup group = new StagedGroup(node);
    private final StagedView view = new StagedView(group, group.b);
    private final SentinelEvents sentinelEvents =
            new SentinelEvents(view, node.engine.broker(), node.engine.executor());

    @BeforeEach
    void declare() {
        node.engine.table().add(Group.SERVER, new Discovery(view).commands());
        sentinelEvents.review();
    }

    @Test
    void aMemberThatIsCutOffSendsEachClientOn() {
        node.expect("SENTINEL GET-MASTER-ADDR-BY-NAME ebb -> [\"a\", \"1\"]");
        assertThat(closesOn("Lettuce")).isFalse();

        group.b.cutOff();
        pass(1500);

        node.expect("""
                SENTINEL GET-MASTER-ADDR-BY-NAME ebb -> -ERR this member knows no leader...
                SENTINEL GET-MASTER-ADDR-BY-NAME other -> nil
                SENTINEL MASTER ebb -> -ERR this member knows no leader...
                SENTINEL REPLICAS ebb -> -ERR this member knows no leader...
                SENTINEL MASTERS -> []
                """);
        assertThat(flags("SENTINELS")).containsExactly("sentinel", "sentinel");
        assertThat(closesOn("Lettuce(spring-data-redis_v4)")).isTrue();
        assertThat(closesOn("jedis")).isFalse();

        group.b.unreachable.clear();
        pass(2500);
        assertThat(closesOn("Lettuce")).isFalse();
    }

    @Test
    void lettuceReachesANewLeaderAtOnceAndCannotFallBackOnTheOldOne() {
        group.leader = group.b;
        pass(100);
        assertThat(closesOn("Lettuce")).isFalse();

        group.leader = group.c;
        sentinelEvents.review();
        assertThat(closesOn("Lettuce")).isTrue();
        pass(1500);
        assertThat(closesOn("Lettuce")).isTrue();
    }

    @Test
    void aLoadingMemberHangsUpOnRedissonsRepeatedPingButNotOnAQuickPoll() {
        node.engine.restrictions().add(Restrictions.Kind.LOADING, () -> true, () -> "LOADING yet to catch up");
        node.engine
                .executor()
                .onRejection(new RedissonDetour(node.engine.keyspace().clock()));
        Dialled redisson = new Dialled().send("PING");
        Dialled named =
                new Dialled().send("CLIENT", "SETINFO", "LIB-NAME", "jedis").send("PING");
        Dialled poller = new Dialled();
        for (int i = 0; i < 10; i++) {
            poller.send("PING");
            node.advance(100);
        }
        assertThat(redisson.isClosed).isFalse();

        assertThat(redisson.send("PING").isClosed).isTrue();
        assertThat(named.send("PING").isClosed).isFalse();
        assertThat(poller.send("PING").isClosed).isFalse();
    }

    @Test
    void aFollowerFlagsThoseThatAreSilentOrUnfitAndTellsSubscribers() {
        TestClient subscriber = node.connect();
        subscriber.call("SUBSCRIBE +sdown -sdown");
        group.c.cutOff();
        pass(1500);
        assertThat(flags("REPLICAS")).containsExactly("slave", "s_down,slave");
        assertThat(flags("SENTINELS")).containsExactly("sentinel", "s_down,sentinel");
        assertThat(subscriber.read()).isEqualTo("[\"message\", \"+sdown\", \"slave c:3 c 3 @ ebb a 1\"]");

        group.c.unreachable.clear();
        group.c.fitness = Fitness.LOADING;
        pass(500);
        assertThat(flags("REPLICAS")).containsExactly("slave", "s_down,slave");
        assertThat(flags("SENTINELS")).containsExactly("sentinel", "sentinel");

        group.c.fitness = Fitness.FIT;
        group.b.fitness = Fitness.CANNOT_APPLY;
        pass(500);
        assertThat(flags("REPLICAS")).containsExactly("s_down,slave", "slave");
        assertThat(subscriber.read()).contains("\"-sdown\", \"slave c:3", "\"+sdown\", \"slave b:2");
    }

    @Test
    void noClientPublishesAnEventOfSentinelNotEvenThroughTheLog() {
        TestClient subscriber = node.connect();
        subscriber.call("PSUBSCRIBE *");

        node.expect("""
                PUBLISH +switch-master "ebb a 1 evil 1" -> -ERR only the server publishes on +switch-master...
                PUBLISH -sdown x -> -ERR only the server publishes...
                MULTI
                PUBLISH +sentinel x
                EXEC -> [-ERR only the server publishes...
                """);
        assertThat(node.engine.newReplayer().apply(Request.of("PUBLISH", "+switch-master", "ebb a 1 evil 1")))
                .isEqualTo(ReplayResult.APPLIED);

        assertThat(subscriber.read()).isEqualTo(WAITING);
        node.expect("PUBLISH +4915550100 hello -> 1");
    }

    @Test
    void aSwitchIsPublishedAtOnceButLateToAnIoredisThatItCouldEnd() {
        TestClient current = subscribe("ioredis", "6.1.0");
        TestClient fragile = subscribe("ioredis(bullmq)", "5.11.1");

        group.leader = group.c;
        sentinelEvents.review();
        TestClient later = subscribe("ioredis", "6.0.0");
        assertThat(current.read()).isEqualTo(SWITCH_TO_C);
        pass(2900);
        assertThat(fragile.read()).isEqualTo(WAITING);

        pass(5000);
        assertThat(fragile.read()).isEqualTo(SWITCH_TO_C);
        assertThat(current.read()).isEqualTo(WAITING);
        assertThat(later.read()).isEqualTo(WAITING);
    }

    @Test
    void theLateMessageWaitsWhileAnotherElectionKeepsIoredisSearching() {
        TestClient fragile = subscribe("ioredis", "5.11.1");
        group.leader = group.c;
        pass(100);

        group.c.cutOff();
        pass(10_000);
        group.c.unreachable.clear();
        pass(2000);
        assertThat(fragile.read()).isEqualTo(WAITING);
        pass(2000);
        assertThat(fragile.read()).isEqualTo(SWITCH_TO_C);
    }

    private void pass(long millis) {
        for (long passed = 0; passed < millis; passed += 50) {
            group.pass(50);
            sentinelEvents.review();
        }
    }

    private List<String> flags(String subcommand) {
        return node.ask("SENTINEL", subcommand, "ebb").items().stream()
                .map(Reply::items)
                .map(fields -> fields.stream().map(Reply::text).toList())
                .map(fields -> fields.get(fields.indexOf("flags") + 1))
                .toList();
    }

    private TestClient subscribe(String library, String version) {
        TestClient client = node.connect();
        client.ask("CLIENT", "SETINFO", "LIB-NAME", library);
        client.ask("CLIENT", "SETINFO", "LIB-VER", version);
        client.call("SUBSCRIBE +switch-master");
        return client;
    }

    private boolean closesOn(String library) {
        return new Dialled().send("CLIENT", "SETINFO", "LIB-NAME", library).isClosed;
    }

    /** A connection that notes when the server closes it. */
    private final class Dialled implements Peer {
        private final Session session = node.engine.executor().newClient(this);
        private boolean isClosed;

        Dialled send(String... words) {
            Request request = Request.of(words);
            node.engine.dispatcher().beginBatch();
            node.engine.dispatcher().dispatch(session, node.engine.table().find(request), request);
            return this;
        }

        @Override
        public void close() {
            isClosed = true;
        }
    }
}
