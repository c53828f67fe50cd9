package dev.ebb.commands.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.Peer;
import dev.ebb.commands.SessionState;
import dev.ebb.commands.TestClient;
import dev.ebb.commands.TestNode;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ClientCommandsTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    private final TestClient other = node.connect();

    @Test
    void theListShowsWhatClientsSaidOfThemselves() {
        other.expect("""
                CLIENT SETNAME "a\\nb"          -> -ERR Client names cannot contain...
                CLIENT SETNAME worker
                CLIENT SETINFO lib-name jedis
                SELECT 3
                """);
        node.advance(2000);

        assertThat(node.ask("CLIENT", "LIST", "ID", "2").text())
                .startsWith("id=2 ")
                .contains(" name=worker age=2 idle=0 flags=N db=3 ", " cmd=select ", " lib-name=jedis ")
                .hasLineCount(1);
        assertThat(node.ask("CLIENT", "LIST", "TYPE", "replica").text()).isEmpty();
    }

    @Test
    void resetForgetsTheNameButNotTheLibrary() {
        other.expect("CLIENT SETNAME worker \n CLIENT SETINFO lib-name jedis \n CLIENT SETINFO lib-ver 5 \n RESET");
        assertThat(other.ask("CLIENT", "INFO").text()).contains(" name= ", " lib-name=jedis lib-ver=5");
    }

    @Test
    void killTakesOnlyClientsThatMatchEveryFilter() {
        List<String> closed = new ArrayList<>();
        node.engine
                .executor()
                .newClient(new Peer() {
                    @Override
                    public void close() {
                        closed.add("replica");
                    }
                })
                .attach(SessionState.flagged("S"));

        node.expect("""
                CLIENT KILL TYPE slave MAXAGE 5  -> 0
                CLIENT KILL USER nobody          -> -ERR No such user 'nobody'
                CLIENT KILL 127.0.0.1:1          -> -ERR No such client
                CLIENT KILL ID 1                 -> 0
                CLIENT KILL TYPE slave           -> 1
                """);

        assertThat(closed).containsExactly("replica");
    }

    @Test
    void repliesCanBeSkippedOrTurnedOff() {
        node.expect("""
                CLIENT REPLY SKIP -> (waiting)
                NOPE              -> (waiting)
                INCR n            -> 1
                CLIENT REPLY OFF  -> (waiting)
                CLIENT REPLY SKIP -> (waiting)
                INCR n            -> (waiting)
                INCR n            -> (waiting)
                CLIENT REPLY ON   -> OK
                GET n             -> "3"
                """);
    }

    @Test
    void aPauseIsNeverShortenedAndEndsByItself() {
        node.expect("""
                CLIENT PAUSE 1000 WRITE
                CLIENT PAUSE 10 WRITE
                """);
        node.advance(999);
        node.runChores();
        other.expect("SET k v -> (postponed)");

        node.advance(1);
        node.runChores();

        other.expect("SET k v -> OK");
    }

    @Test
    void noTouchReadsLeaveKeysIdle() {
        node.expect("SET k v");
        node.advance(5000);

        node.expect("""
                CLIENT NO-TOUCH ON
                GET k
                OBJECT IDLETIME k -> 5
                TOUCH k
                OBJECT IDLETIME k -> 0
                """);
    }
}
