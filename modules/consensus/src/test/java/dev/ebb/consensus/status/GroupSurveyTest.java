package dev.ebb.consensus.status;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.TestNode;
import dev.ebb.consensus.members.Fitness;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class GroupSurveyTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    private final StagedGroup group = new StagedGroup(node);
    private final List<String> log = new ArrayList<>();
    private final GroupJournal journal =
            new GroupJournal(group.a.address, group.a.raft, group.a.survey, (level, line) -> log.add(line));

    @Test
    void aMemberThatOnlyTheLeaderCannotHearIsSilentToFollowersToo() {
        group.c.unreachable.add(group.a);
        group.pass(1500);

        assertThat(group.a.status().members()).map(MemberStatus::state).containsExactly("fit", "fit", "silent");
        assertThat(group.b.status().members()).map(MemberStatus::state).containsExactly("fit", "fit", "silent");
        assertThat(group.a.status().members().get(2).lastContactMs()).isEqualTo(1500);
        assertThat(group.b.status().leader()).isPresent();
        assertThat(group.c.status().leader()).isEmpty();
    }

    @Test
    void aLeaderThatHearsNoMajorityDoesNotOfferItself() {
        group.a.cutOff();
        group.pass(1500);

        assertThat(group.a.status().leader()).isEmpty();
    }

    @Test
    void theLagCountsWhatIsNotStoredAndWhatIsNotApplied() {
        group.committedIndex = 100;
        group.b.storedIndex = 100;
        group.b.appliedIndex = 70;
        group.pass(500);

        assertThat(group.a.status().members()).map(MemberStatus::lagEntries).containsExactly(0L, 30L, 90L);
        assertThat(group.c.status().members()).map(MemberStatus::lagEntries).containsExactly(0L, 30L, 90L);
    }

    @Test
    void theAgeOfAReportIsNotTakenForLag() {
        group.committedIndex = 5000;
        group.b.storedIndex = 5000;

        assertThat(group.a.status().members().get(1).lagEntries()).isZero();
    }

    @Test
    void aMemberOfAnOlderReleaseIsFitWhileItAnswers() {
        group.c.isOfOlderRelease = true;
        group.committedIndex = 14;
        group.pass(1500);
        MemberStatus older = group.b.status().members().get(2);
        assertThat(older.state()).isEqualTo("fit");
        assertThat(older.lagEntries()).isEqualTo(4);

        group.c.unreachable.add(group.a);
        group.pass(1500);
        assertThat(group.b.status().members().get(2).state()).isEqualTo("silent");
    }

    @Test
    void theLeaderLogsEachChangeOnce() {
        reviewFor(100);
        group.c.cutOff();
        reviewFor(3000);
        group.c.unreachable.clear();
        group.c.fitness = Fitness.LOADING;
        reviewFor(500);
        group.c.fitness = Fitness.FIT;
        reviewFor(500);
        group.members.remove(group.b);
        reviewFor(500);
        group.members.add(group.b);
        reviewFor(500);

        assertThat(log)
                .map(line -> line.replaceAll("\\d+ ms", "N ms"))
                .containsExactly(
                        "The members are [a:1, b:2, c:3]",
                        "c:3 has fallen silent: nothing has come from it for N ms",
                        "c:3 answers, but has yet to catch up",
                        "c:3 is back: it answers, and is fit",
                        "b:2 has left the group. The members are [a:1, c:3]",
                        "b:2 has joined the group. The members are [a:1, b:2, c:3]");
    }

    @Test
    void aFollowerLogsNothing() {
        group.leader = group.b;
        group.c.cutOff();
        reviewFor(3000);

        assertThat(log).isEmpty();
    }

    private void reviewFor(long millis) {
        for (long passed = 0; passed < millis; passed += 50) {
            group.pass(50);
            journal.review();
        }
    }
}
