package dev.ebb.consensus.simulation;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.consensus.raft.Membership;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.SilentLog;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How members leave and join, and when no new group may be founded. */
@ExtendWith(SilentLog.class)
class ChangingMembersTest {
    @AutoClose
    private final SimulatedGroup group = new SimulatedGroup(3);

    @Test
    void aRemovalThatLeavesNoLiveMajorityIsRefused() {
        GroupMachine leader = group.start();
        GroupMachine live = group.allBut(leader).get(0);
        GroupMachine dead = group.allBut(leader).get(1);
        dead.kill();
        group.runFor(2 * TIMEOUT);

        assertThat(leader.call("CONSENSUS REMOVE " + live.hostAndPort()).text()).contains("no majority");
        assertThat(leader.call("SET k v")).isEqualTo(Reply.ok());
        assertThat(leader.call("CONSENSUS REMOVE " + dead.hostAndPort())).isEqualTo(Reply.ok());
    }

    @Test
    void aJoinThatIsInterruptedResumes() {
        group.machines().forEach(machine -> machine.configure("--consensus-compact-size 1kb"));
        GroupMachine leader = group.start();
        GroupMachine joiner = group.allBut(leader).get(0);
        IntStream.range(0, 100).forEach(i -> leader.call("INCR n"));
        joiner.wipe();
        joiner.stallDisk(5 * TIMEOUT);
        joiner.start();
        group.await("it has begun to join", () -> joiner.folder().membership() == Membership.JOINING);
        leader.call("INCR n");
        joiner.cutPower();

        group.start();

        assertThat(joiner.call("GET n")).isEqualTo(Reply.bulk("101"));
    }

    @Test
    void aJoinEndsOnlyOnceTheDiskListsTheNewMember() {
        GroupMachine joiner = rejoinUntilListed();
        joiner.stallDisk(5 * TIMEOUT);

        group.runFor(4 * TIMEOUT);
        assertThat(joiner.folder().membership()).isEqualTo(Membership.JOINING);

        joiner.cutPower();
        group.start();
    }

    @Test
    void aNodeThatIsElectedBeforeItsJoinHasEndedStillEndsIt() {
        GroupMachine joiner = rejoinUntilListed();
        joiner.stick(2 * TIMEOUT);
        group.runFor(TIMEOUT / 2);
        GroupMachine leader = group.awaitLeader();
        joiner.kill();
        joiner.start();
        joiner.stick(2 * TIMEOUT);
        // With no heir that it knows to be fit, it keeps the lead.
        group.allBut(joiner).forEach(other -> other.stick(10 * TIMEOUT));
        group.runFor(TIMEOUT);
        leader.process().raft().handOver(joiner.address().name(), Duration.ofSeconds(1));
        group.await("it is elected", () -> joiner.process().raft().status().leads());
        assertThat(joiner.folder().membership()).isEqualTo(Membership.JOINING);

        group.await("it serves", joiner::leads);

        assertThat(joiner.folder().membership()).isEqualTo(Membership.MEMBER);
    }

    @Test
    void aMemberWithADamagedLogDoesNotVote() {
        GroupMachine leader = group.start();
        GroupMachine damaged = group.allBut(leader).get(0);
        GroupMachine behind = group.allBut(leader).get(1);
        behind.kill();
        leader.call("SET k v");
        damaged.damageLog();
        leader.kill();
        damaged.start();
        behind.start();

        group.runFor(20 * TIMEOUT);
        assertThat(group.leaders()).isEmpty();

        assertThat(group.start().call("GET k")).isEqualTo(Reply.bulk("v"));
    }

    @Test
    void damageThatLooksLikeALaterReleasesSnapshotIsStillDamage() {
        group.machines().forEach(machine -> machine.configure("--consensus-compact-size 1kb"));
        GroupMachine leader = group.start();
        GroupMachine follower = group.allBut(leader).get(0);
        IntStream.range(0, 100).forEach(i -> leader.call("INCR counter"));
        // Some starts find the damage before the member reads the file.
        for (int round = 0; round < 5; round++) {
            group.await("it has a checkpoint", () -> follower.process().raft().checkpoint() != null);
            follower.kill();
            // A file begins with REDIS and four digits of its version.
            follower.damageCheckpoint(bytes -> bytes["REDIS00".length()] = '9');

            group.start();

            assertThat(follower.call("GET counter")).isEqualTo(Reply.bulk("100"));
        }
    }

    @Test
    void aMemberThatFindsItsLogDamagedServesNothingUntilItHasRejoined() {
        GroupMachine leader = group.start();
        GroupMachine follower = group.allBut(leader).get(0);
        leader.call("SET k v");
        group.isolate(follower, 20 * TIMEOUT);
        follower.damageLogWhileRunning();
        group.await("it has set its folder aside", () -> follower.folder().hasSetAside());
        group.runFor(TIMEOUT);

        assertThat(follower.call("GET k")).isInstanceOf(Reply.Failure.class);

        group.awaitWhole();
        assertThat(follower.call("GET k")).isEqualTo(Reply.bulk("v"));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void noNewGroupIsFoundedWhileADamagedFolderExists(int position) {
        group.start().call("SET k v");
        GroupMachine damaged = group.machines().get(position);
        damaged.damageLog();
        group.allBut(damaged).forEach(GroupMachine::wipe);
        group.machines().forEach(GroupMachine::start);

        group.runFor(20 * TIMEOUT);

        assertThat(group.machines().get(0).call("GET k").text())
                .startsWith("LOADING")
                .contains(damaged.address().name(), "ebb restore");
    }

    @Test
    void aGroupOfFiveSurvivesTheLossOfTwoFolders() {
        try (SimulatedGroup five = new SimulatedGroup(5)) {
            GroupMachine leader = five.start();
            leader.call("SET k v");
            five.allBut(leader).get(0).wipe();
            leader.wipe();

            five.start();

            assertThat(five.machines())
                    .allMatch(machine -> machine.call("GET k").equals(Reply.bulk("v")));
        }
    }

    /** Wipes a follower, and returns it at the moment when the leader appends the list that has it again. */
    private GroupMachine rejoinUntilListed() {
        GroupMachine leader = group.start();
        GroupMachine joiner = group.allBut(leader).get(0);
        joiner.wipe();
        joiner.start();
        group.awaitExactly(
                "it is removed", () -> leader.member().view().members().size() == 2);
        group.awaitExactly(
                "it is listed again", () -> leader.member().view().members().size() == 3);
        return joiner;
    }
}
