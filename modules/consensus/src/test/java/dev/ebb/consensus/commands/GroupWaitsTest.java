package dev.ebb.consensus.commands;

import static dev.ebb.commands.TestClient.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.time.Chore;
import dev.ebb.commands.TestClient;
import dev.ebb.commands.TestNode;
import dev.ebb.consensus.log.Mark;
import dev.ebb.consensus.status.StagedGroup;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class GroupWaitsTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    private final StagedGroup group = new StagedGroup(node);
    private final StagedView view = new StagedView(group, group.a);
    private final GroupWaits waits = new GroupWaits(view);
    private final TestClient client = node.connect();

    @BeforeEach
    void write() {
        waits.addTo(node.engine.table());
        client.call("SET k v");
    }

    @Test
    void waitEndsWhenTheLastFollowerThatWasAskedForHasTheWrite() {
        assertThat(client.call("WAIT 2 0")).isEqualTo(WAITING);
        commitWith(group.b);
        assertThat(waits.run()).isLessThan(Chore.IDLE);
        assertThat(client.read()).isEqualTo(WAITING);

        group.c.storedIndex = 11;
        assertThat(waits.run()).isEqualTo(Chore.IDLE);
        assertThat(client.read()).isEqualTo("2");
        client.expect("""
                WAITAOF 1 2 0 -> [1, 2]
                MULTI
                WAIT 3 0
                EXEC -> [2]
                """);
    }

    @Test
    void aDeadFollowerCostsOnlyThoseWhoAskForItAndOnlyTheirTimeOut() {
        commitWith(group.b);
        group.c.storedIndex = 11;
        group.c.cutOff();
        group.pass(1500);
        client.expect("WAIT 1 0 -> 1");

        assertThat(client.call("WAITAOF 0 2 300")).isEqualTo(WAITING);
        assertThat(waits.run()).isEqualTo(Chore.IDLE);
        group.pass(300);
        node.runChores();
        assertThat(client.read()).isEqualTo("[1, 1]");
    }

    @Test
    void aFollowerThatReturnsEndsTheWait() {
        group.c.cutOff();
        group.pass(1500);
        commitWith(group.b);
        assertThat(client.call("WAIT 2 0")).isEqualTo(WAITING);

        group.c.unreachable.clear();
        group.c.storedIndex = 11;
        group.pass(100);
        waits.run();
        assertThat(client.read()).isEqualTo("2");
    }

    @Test
    void inATransactionItCountsTheMajorityThatTheReplyWaitsFor() {
        client.expect("""
                MULTI
                SET k w
                WAIT 2 0
                EXEC -> [OK, 1]
                """);
    }

    @Test
    void aClientThatHasWrittenNothingCountsEveryFitFollower() {
        node.expect("WAIT 0 0 -> 2");
    }

    @Test
    void badArgumentsAndFollowersAreRefused() {
        client.expect("""
                WAIT 1 -1 -> -ERR timeout is negative
                WAIT some 0 -> -ERR value is not an integer...
                WAITAOF 2 0 0 -> -ERR value is out of range...
                WAITAOF 0 -1 0 -> -ERR value is out of range...
                """);
        group.leader = group.b;
        client.expect("""
                WAIT 0 0 -> -ERR WAIT cannot be used with replica instances. The leader is b:2
                WAITAOF 0 0 0 -> -ERR WAITAOF cannot be used with replica instances. The leader is b:2
                """);
    }

    private void commitWith(StagedGroup.Node follower) {
        follower.storedIndex = 11;
        group.committedIndex = 11;
        view.commit.complete(new Mark(1, 2, 11));
    }
}
