package dev.ebb.consensus.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.stats.Report;
import dev.ebb.commands.TestNode;
import dev.ebb.consensus.members.Fitness;
import dev.ebb.consensus.roles.HandOver;
import dev.ebb.consensus.status.StagedGroup;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class StatusCommandsTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    private final StagedGroup group = new StagedGroup(node);

    @Test
    void statusNamesAllThatIsWrong() {
        StagedView view = new StagedView(group, group.b);
        new StatusCommands(view, () -> List.of("maxmemory")).addTo(node.engine.table());
        view.obstacle = "it is catching up";
        group.b.fitness = Fitness.LOADING;
        group.b.appliedIndex = 4;
        group.b.storedIndex = 4;
        group.c.hasDamagedFolder = true;
        group.pass(300);
        group.c.cutOff();
        group.pass(2000);

        assertThat(node.call("CONSENSUS STATUS").replace("\"", ""))
                .startsWith("[self, b:2, leader, a:1, term, 1, obstacle, it is catching up, damaged-folders, [c:3],"
                        + " differing-settings, [maxmemory], members, [[name, a:1, role, leader, state, fit, lag, 0,")
                .contains("[name, b:2, role, follower, state, loading, lag, 6, last-contact-ms, 0]")
                .containsPattern("name, c:3, role, follower, state, silent, lag, 0, last-contact-ms, 2\\d\\d\\d]");
    }

    @Test
    void infoAndRoleListOnlyFitFollowersAsReplicas() {
        StagedView view = new StagedView(group, group.a);
        new StatusCommands(view, List::of).addTo(node.engine.table());
        group.b.fitness = Fitness.DISK_STALLED;
        group.pass(100);

        Report report = new Report();
        HandOver handOver = new HandOver(
                group.a.raft, node.engine.pauses(), node.engine.keyspace().clock(), Runnable::run);
        new GroupFigures(view, group.a.raft, handOver).report(report);

        assertThat(report.fields())
                .containsEntry("connected_slaves", "1")
                .containsEntry("slave0", "ip=c,port=3,state=online,offset=10,lag=0")
                .containsEntry("consensus_state", "fit")
                .doesNotContainKey("slave1");
        assertThat(report.fields().get("consensus_member1"))
                .startsWith("name=b:2,role=follower,state=disk-stalled,lag=0,last_contact_ms=");
        node.expect("ROLE -> [\"master\", 10, [[\"c\", \"3\", \"10\"]]]");
    }

    @Test
    void aFailuresTextStaysOnePlainValue() {
        assertThat(GroupFigures.asPlainValue("peer=b, term=2\r\nrole:master\\u"))
                .isEqualTo("peer b; term 2  role:master u");
    }
}
