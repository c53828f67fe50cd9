package dev.ebb.commands.tracking;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.stats.Section;
import dev.ebb.commands.TestClient;
import dev.ebb.commands.TestNode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TrackingTest {
    private static final String NOTHING = TestClient.WAITING;

    @RegisterExtension
    final TestNode node = new TestNode();

    private final TestClient cache = node.connect();

    @Test
    void aKeyIsInvalidatedOnceForEachTimeThatItIsRead() {
        track("");
        cache.expect("MGET a b");
        node.expect("SET a 1 \n SET a 2 \n SET unread 1");
        assertThat(cache.read()).isEqualTo(invalidation("a"));

        cache.expect("GET a");
        node.expect("DEL a");
        assertThat(cache.read()).isEqualTo(invalidation("a"));
    }

    @Test
    void aBroadcastNamesOnlyKeysThatTheUserMayRead() {
        node.expect("ACL SETUSER ann on nopass +@all ~own %W~inbox (%R~shared)");
        cache.expect("AUTH ann x -> OK");
        track("BCAST");

        node.expect("MSET secret 1 inbox 1");
        assertThat(cache.read()).isEqualTo(NOTHING);
        node.expect("MSET secret 2 own 1");
        assertThat(cache.read()).isEqualTo(invalidation("own"));
        node.expect("SET shared 1");
        assertThat(cache.read()).isEqualTo(invalidation("shared"));
    }

    @Test
    void aKeyIsNotNamedOnceTheRightToReadItIsLost() {
        node.expect("ACL SETUSER ann on nopass +@all ~a ~b");
        cache.expect("AUTH ann x -> OK");
        track("");
        cache.expect("MGET a b");

        node.expect("ACL SETUSER ann resetkeys ~b \n MSET a 1 b 1");
        assertThat(cache.read()).isEqualTo(invalidation("b"));
    }

    @Test
    void aRedirectLendsNoRights() {
        node.expect("ACL SETUSER ann on nopass +@all ~own");
        cache.expect("HELLO 3");
        node.connect().expect("AUTH ann x \n CLIENT TRACKING ON BCAST REDIRECT " + cache.call("CLIENT ID") + " -> OK");

        node.expect("MSET secret 1 own 1");
        assertThat(cache.read()).isEqualTo(invalidation("own"));
    }

    @Test
    void aBlockedReadIsTrackedWhenItWakes() {
        track("OPTIN");
        cache.expect("CLIENT CACHING YES \n XREAD BLOCK 0 STREAMS s $ -> " + NOTHING);
        node.expect("XADD s 1-1 f v");
        assertThat(cache.read()).contains("1-1");
        node.expect("XADD s 2-1 f v");
        assertThat(cache.read()).isEqualTo(invalidation("s"));

        cache.expect("GET unasked");
        node.expect("SET unasked 1");
        assertThat(cache.read()).isEqualTo(NOTHING);
    }

    @Test
    void aClientsOwnChangeIsInvalidatedAfterTheWholeReply() {
        track("");
        cache.expect("MULTI \n GET a \n INCR a \n PING \n EXEC -> [nil, 1, PONG] " + invalidation("a"));
    }

    @Test
    void noloopHidesAClientsOwnChangesButNotAnExpiryThatItCauses() {
        track("NOLOOP");
        cache.expect("GET a \n SET a 1 PX 5 -> OK \n GET a");
        node.advance(6);
        cache.expect("GET a -> nil " + invalidation("a"));
    }

    @Test
    void anEvictionThatMakesRoomForACommandIsInvalidatedBeforeItsReply() {
        track("");
        cache.expect("SET a 1 \n GET a");
        node.configure("maxmemory 1");
        node.configure("maxmemory-policy allkeys-lru");

        cache.expect("GET b -> " + invalidation("a") + " nil");
    }

    @Test
    void aFlushOrASwapInvalidatesEverythingWithOneMessage() {
        track("");
        for (String command : List.of("SWAPDB 0 5", "FLUSHALL", "FLUSHDB")) {
            cache.expect("GET a");
            node.expect(command + "\n SET a 1");
            assertThat(cache.read()).as(command).isEqualTo("[\"invalidate\", nil]");
        }
    }

    @Test
    void optinTracksOnlyTheCommandOrTransactionAfterCachingYes() {
        track("OPTIN");
        cache.expect("GET a \n CLIENT CACHING YES \n GET b \n GET c");
        cache.expect("CLIENT CACHING YES \n MULTI \n PING \n GET d \n EXEC \n GET e");
        node.expect("MSET a 1 b 1 c 1 d 1 e 1");

        assertThat(cache.read()).isEqualTo(invalidation("b") + " " + invalidation("d"));
    }

    @Test
    void cachingYesEndsWithTheTransactionThatHasTurnedTrackingOn() {
        cache.expect("HELLO 3 \n MULTI \n CLIENT TRACKING ON OPTIN \n CLIENT CACHING YES \n GET a \n EXEC \n GET b");
        node.expect("MSET a 1 b 1");

        assertThat(cache.read()).isEqualTo(invalidation("a"));
    }

    @Test
    void optoutSkipsOnlyTheCommandAfterCachingNoEvenIfItIsRefused() {
        track("OPTOUT");
        cache.expect("CLIENT CACHING NO \n GET a \n CLIENT CACHING NO \n GET -> -ERR wrong ... \n GET b");
        node.expect("MSET a 1 b 1");

        assertThat(cache.read()).isEqualTo(invalidation("b"));
    }

    @Test
    void broadcastingSendsOneMessageForEachPrefix() {
        track("BCAST PREFIX a: PREFIX b:");
        node.expect("MSET a:2 1 b:1 1 a:1 1 c:1 1");

        assertThat(cache.read()).isEqualTo("[\"invalidate\", [\"a:1\", \"a:2\"]] " + invalidation("b:1"));
        cache.expect("""
                CLIENT TRACKING ON BCAST PREFIX a -> -ERR Prefix 'a' overlaps with an existing prefix 'a:'...
                CLIENT TRACKING ON BCAST PREFIX x PREFIX xy -> -ERR Prefix 'x' overlaps with another provided prefix 'xy'...
                CLIENT TRACKING ON -> -ERR You can't switch BCAST mode ...
                CLIENT TRACKINGINFO -> ["flags", ["on", "bcast"], "redirect", 0, "prefixes", ["a:", "b:"]]
                """);
    }

    @Test
    void invalidationsCanGoToASubscriberUntilItLeaves() {
        TestClient listener = node.connect();
        long id = listener.session().id();
        listener.expect("SUBSCRIBE __redis__:invalidate");
        track("REDIRECT " + id);
        cache.expect("MGET a b \n CLIENT GETREDIR -> " + id);
        node.expect("SET a 1");
        assertThat(listener.read()).isEqualTo("[\"message\", \"__redis__:invalidate\", [\"a\"]]");
        assertThat(cache.read()).isEqualTo(NOTHING);

        listener.session().closed();
        node.expect("SET b 1");
        assertThat(cache.read()).isEqualTo("[\"tracking-redir-broken\", " + id + "]");
    }

    @Test
    void keysPastTheLimitAreInvalidatedOldestFirst() {
        node.configure("tracking-table-max-keys 2");
        track("");
        cache.expect("MGET a b c");
        node.runChores();

        assertThat(cache.read()).isEqualTo(invalidation("a"));
        assertThat(node.info(Section.STATS, "tracking_total_keys")).isEqualTo("2");
    }

    @Test
    void nothingIsKeptOrSentOnceTrackingIsOff() {
        track("");
        cache.expect("GET a \n CLIENT TRACKING OFF \n CLIENT GETREDIR -> -1 \n GET b \n SET a 1 -> OK");

        assertThat(node.info(Section.STATS, "tracking_total_items")).isEqualTo("0");
    }

    private void track(String options) {
        cache.expect("HELLO 3 \n CLIENT TRACKING ON " + options);
    }

    private static String invalidation(String key) {
        return "[\"invalidate\", [\"" + key + "\"]]";
    }
}
