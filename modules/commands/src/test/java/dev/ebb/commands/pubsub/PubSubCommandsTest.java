package dev.ebb.commands.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.stats.Section;
import dev.ebb.commands.TestClient;
import dev.ebb.commands.TestNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PubSubCommandsTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    private final TestClient subscriber = node.connect();

    @Test
    void aMessageArrivesOnceForTheChannelAndOnceForEachPattern() {
        subscriber.expect("""
                SUBSCRIBE news news -> ["subscribe", "news", 1] ["subscribe", "news", 1]
                PSUBSCRIBE n* -> ["psubscribe", "n*", 2]
                SSUBSCRIBE news -> ["ssubscribe", "news", 1]
                """);
        node.expect("PUBLISH news a -> 2 \n PUBLISH other b -> 0 \n SPUBLISH news c -> 1");

        assertThat(subscriber.read()).isEqualTo("""
                ["message", "news", "a"] ["pmessage", "n*", "news", "a"] ["smessage", "news", "c"]""");
    }

    @Test
    void aResp2SubscriberOnlyListensUntilItsLastSubscriptionEnds() {
        subscriber.expect("""
                SUBSCRIBE a b
                SSUBSCRIBE s
                PING -> ["pong", ""]
                PING hi -> ["pong", "hi"]
                PUNSUBSCRIBE -> ["punsubscribe", nil, 2]
                UNSUBSCRIBE -> ["unsubscribe", "a", 1] ["unsubscribe", "b", 0]
                GET k -> -ERR Can't execute 'get': only ...
                SUNSUBSCRIBE s t -> ["sunsubscribe", "s", 0] ["sunsubscribe", "t", 0]
                PING -> PONG
                """);
    }

    @Test
    void aTransactionMaySubscribeToAChannelButNotToAShardChannel() {
        subscriber.expect("""
                MULTI
                SSUBSCRIBE s
                SUBSCRIBE c
                EXEC -> [-ERR SSUBSCRIBE isn't allowed for a DENY BLOCKING client, ["subscribe", "c", 1]]
                """);
    }

    @Test
    void aPushNeverLandsInsideAReplyToTheSameClient() {
        subscriber.expect("""
                HELLO 3
                SUBSCRIBE news
                PING -> PONG
                PUBLISH news a -> 1 ["message", "news", "a"]
                MULTI
                PUBLISH news b
                GET k
                EXEC -> [1, nil] ["message", "news", "b"]
                """);
    }

    @Test
    void pubsubDescribesTheSubscriptionsOfThoseStillConnected() {
        subscriber.expect("SUBSCRIBE news sport \n PSUBSCRIBE n* \n SSUBSCRIBE shard");
        node.connect().expect("SUBSCRIBE news \n PSUBSCRIBE n*");
        node.expect("""
                PUBSUB CHANNELS -> ["news", "sport"]
                PUBSUB CHANNELS s* -> ["sport"]
                PUBSUB NUMSUB news none -> ["news", 2, "none", 0]
                PUBSUB NUMPAT -> 1
                PUBSUB SHARDCHANNELS -> ["shard"]
                PUBSUB SHARDNUMSUB shard -> ["shard", 1]
                """);

        subscriber.session().closed();
        node.expect("PUBSUB CHANNELS -> [\"news\"] \n PUBSUB SHARDCHANNELS -> []");
        assertThat(node.info(Section.CLIENTS, "pubsub_clients")).isEqualTo("1");
    }

    @Test
    void messagesReachTheReplicasButNotTheLog() {
        ByteSink feed = new ByteSink();
        node.engine.keyspace().effects().attachFeed(feed::append);
        node.expect("PUBLISH news primary");
        node.engine.keyspace().rules().setReplica(true);
        node.expect("PUBLISH news replica -> 0");

        assertThat(node.effects()).isEmpty();
        assertThat(feed.view().toString()).contains("primary").doesNotContain("replica");
    }
}
