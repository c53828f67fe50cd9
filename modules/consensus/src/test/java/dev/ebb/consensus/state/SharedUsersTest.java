package dev.ebb.consensus.state;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.consensus.simulation.Caller;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.consensus.simulation.SimulatedGroup;
import dev.ebb.consensus.simulation.SimulatedNetwork.Traffic;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.SilentLog;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SilentLog.class)
class SharedUsersTest {
    private static final long FOR_EVER = 1000 * TIMEOUT;

    /** A caller sends each character as one byte, so this is a letter in UTF-8. */
    private static final String ACCENTED = "\u00c3\u00a9";

    @AutoClose
    private final SimulatedGroup group = new SimulatedGroup(3);

    private GroupMachine leader;
    private GroupMachine follower;

    @BeforeEach
    void startTheGroup() {
        group.machines().forEach(machine -> machine.configure("--consensus-compact-size 1kb"));
        leader = group.start();
        follower = group.allBut(leader).get(0);
    }

    @Test
    void usersAndScriptsOutliveAFailover() {
        for (GroupMachine machine : group.machines()) {
            assertThat(machine.call("ACL SETUSER leaver on >secret +@all")).isEqualTo(Reply.ok());
        }
        assertThat(leader.call("ACL DELUSER leaver leaver nobody")).isEqualTo(Reply.integer(1));
        leader.call("ACL SETUSER shop on >secret +@all");
        String sha = leader.call("SCRIPT LOAD return(1)").text();

        leader.kill();
        GroupMachine heir = group.awaitLeader();

        assertThat(heir.call("ACL USERS")).isEqualTo(Reply.bulks("default", "shop"));
        assertThat(heir.call("EVALSHA " + sha + " 0")).isEqualTo(Reply.integer(1));
    }

    @Test
    void aFollowerRepliesOnlyOnceItHasTheChange() {
        group.network().cut(leader, follower, Traffic.RAFT, TIMEOUT / 2);
        Caller client = follower.connect();

        CompletableFuture<Reply> change = client.post("ACL SETUSER shop on >secret >old <old");
        Reply signIn = client.call("AUTH shop secret");

        assertThat(List.of(change.join(), signIn)).containsOnly(Reply.ok());
        assertThat(client.call("AUTH shop old").text()).startsWith("WRONGPASS");
    }

    @Test
    void aFollowerChecksRightsAndRelaysTheLeadersRefusal() {
        Caller shop = signedIn(follower, "shop", "+get");

        assertThat(shop.call("ACL SETUSER shop +@all").text()).startsWith("NOPERM");
        assertThat(follower.call("ACL SETUSER shop +nonsense").text()).contains("'+nonsense'", "Unknown command");
        assertThat(follower.call("ACL DELUSER shop default").text()).contains("cannot be removed");
        assertThat(leader.call("ACL USERS")).isEqualTo(Reply.bulks("default", "shop"));
    }

    @Test
    void aUserThatDeletesItselfThroughAFollowerGetsItsReply() {
        Caller admin = signedIn(follower, "admin", "+@all");

        assertThat(admin.call("ACL DELUSER admin")).isEqualTo(Reply.integer(1));

        group.await("its connection closes", () -> !admin.isOpen());
    }

    @Test
    void insideMultiTheLeaderTakesAChangeAndAFollowerRefusesIt() {
        assertThat(inMulti(follower, "ACL SETUSER refused").text()).contains("inside MULTI");
        assertThat(inMulti(leader, "ACL SETUSER taken")).isEqualTo(Reply.ok());

        leader.kill();

        assertThat(group.awaitLeader().call("ACL USERS")).isEqualTo(Reply.bulks("default", "taken"));
    }

    @Test
    void withNoLeaderAChangeIsRefusedAndMadeNowhere() {
        group.allBut(follower).forEach(GroupMachine::kill);
        group.runFor(4 * TIMEOUT);

        assertThat(follower.call("ACL SETUSER shop").text())
                .startsWith("TRYAGAIN")
                .contains("leader");
        assertThat(follower.call("CONFIG SET requirepass secret hz 20").text()).startsWith("TRYAGAIN");

        assertThat(follower.call("CONFIG GET hz").items()).contains(Reply.bulk("10"));
        assertThat(group.start().call("ACL USERS")).isEqualTo(Reply.bulks("default"));
    }

    @Test
    void aFollowerSendsAChangeAgainWhileItsLeaderIsPaused() {
        leader.call("CLIENT PAUSE " + NANOSECONDS.toMillis(2 * TIMEOUT));

        assertThat(follower.call("ACL SETUSER shop")).isEqualTo(Reply.ok());
        assertThat(leader.call("ACL USERS")).isEqualTo(Reply.bulks("default", "shop"));
    }

    @Test
    void aChangeThatIsGivenUpOrWhoseClientHasGoneIsNeverMade() {
        leader.call("CLIENT PAUSE " + NANOSECONDS.toMillis(7 * TIMEOUT));
        assertThat(follower.call("ACL SETUSER late").text()).startsWith("TRYAGAIN");

        Caller impatient = follower.connect();
        impatient.post("ACL SETUSER abandoned");
        group.runFor(TIMEOUT / 2);
        impatient.hangUp();
        group.runFor(5 * TIMEOUT);

        assertThat(leader.call("ACL USERS")).isEqualTo(Reply.bulks("default"));
    }

    @Test
    void aChangeThatMeetsAHandOverIsMadeByTheHeir() {
        GroupMachine other = group.allBut(leader).get(1);
        // The hand-over lasts until its heir has this write.
        group.network().cut(leader, follower, Traffic.RAFT, TIMEOUT / 2);
        leader.call("SET k v");
        assertThat(leader.call("FAILOVER TO " + follower.hostAndPort())).isEqualTo(Reply.ok());

        CompletableFuture<Reply> throughTheHeir = follower.connect().post("ACL SETUSER first");
        assertThat(other.call("ACL SETUSER second")).isEqualTo(Reply.ok());
        group.await("the heir has answered", throughTheHeir::isDone);

        assertThat(throughTheHeir.join()).isEqualTo(Reply.ok());
        assertThat(follower.leads()).isTrue();
        assertThat(follower.call("ACL USERS")).isEqualTo(Reply.bulks("default", "first", "second"));
    }

    @Test
    void aPasswordThatTheLeaderNeverGetsTakesTheCommandsOtherDirectivesBack() {
        group.network().cut(follower, leader, Traffic.LINKS, FOR_EVER);

        assertThat(follower.call("CONFIG SET hz 20 requirepass secret").text()).contains("may or may not");

        assertThat(follower.call("CONFIG GET hz").items()).contains(Reply.bulk("10"));
    }

    @Test
    void aChangeThatNeverCommitsIsNotAcknowledgedAndEndsWithTheLead() {
        leader.call("ACL SETUSER shop on >secret");
        group.isolate(leader, FOR_EVER);
        Caller client = leader.connect();

        CompletableFuture<Reply> deletion = client.post("ACL DELUSER shop");
        client.post("ACL SETUSER ghost on nopass +@all");
        group.await("it stops leading", () -> !leader.leads());

        assertThat(deletion).isCompletedWithValue(null);
        assertThat(leader.call("ACL USERS")).isEqualTo(Reply.bulks("default", "shop"));
        group.awaitLeaderAmong(group.allBut(leader));
        group.network().heal();
        group.awaitWhole();
        assertThat(leader.call("ACL USERS")).isEqualTo(Reply.bulks("default", "shop"));
    }

    @Test
    void aRebuildBringsNoOldUserBackAndDropsNobodyWhoStays() {
        leader.call("ACL SETUSER leaver on >secret");
        compact(leader);
        leader.call("ACL DELUSER leaver");
        leader.call("ACL SETUSER admin on >secret +@all");
        group.isolate(leader, 6 * TIMEOUT);
        leader.connect().post("SET lost 1");
        group.await("it stops leading", () -> !leader.leads());
        Caller admin = leader.connect();
        admin.call("AUTH admin secret");

        // The checkpoint lacks this user, so its connection would close if that state were in force for a moment.
        group.awaitWhole();

        assertThat(leader.rebuilds()).isOne();
        assertThat(admin.call("ACL USERS")).isEqualTo(Reply.bulks("admin", "default"));
    }

    @Test
    void aPasswordOutlastsCompactionAndARestartOfAllAndWinsOverTheFiles() {
        Caller admin = follower.connect();
        admin.call("PING");
        compact(leader);
        assertThat(admin.call("CONFIG SET requirepass rotated masterauth rotated"))
                .isEqualTo(Reply.ok());
        assertThat(admin.call("CONFIG GET requirepass").items()).contains(Reply.bulk("rotated"));
        group.machines().forEach(GroupMachine::cutPower);
        group.machines().forEach(machine -> machine.configure("--requirepass original"));

        follower.start();
        Caller operator = follower.connect();

        assertThat(operator.call("AUTH original").text()).startsWith("WRONGPASS");
        assertThat(operator.call("AUTH rotated")).isEqualTo(Reply.ok());
        assertThat(operator.call("INFO replication").text()).contains("master_link_status:down");
        group.start();
        assertThat(operator.call("PING").text()).isEqualTo("PONG");
        assertThat(group.machines())
                .extracting(machine -> machine.call("AUTH rotated"))
                .containsOnly(Reply.ok());
    }

    @Test
    void whoeverAnEmptyNodeLetsInChangesNothingAndIsClosedOnceItKnowsBetter() {
        Caller admin = leader.connect();
        admin.call("CONFIG SET requirepass secret");
        follower.wipe();
        group.isolate(follower, 2 * TIMEOUT);
        follower.start();
        Caller listener = follower.connect();
        Caller guesser = follower.connect();
        Caller rightful = follower.connect();

        listener.call("SUBSCRIBE news");
        guesser.call("AUTH default wrong");
        assertThat(Stream.of("MONITOR", "SLOWLOG GET", "CLIENT TRACKING ON BCAST"))
                .allMatch(command -> guesser.call(command).text().startsWith("LOADING"));
        guesser.post("ACL SETUSER stranger on nopass +@all");
        rightful.call("AUTH default secret");
        group.awaitWhole();
        group.runFor(TIMEOUT);

        assertThat(List.of(listener, guesser)).noneMatch(Caller::isOpen);
        assertThat(rightful.call("ACL USERS")).isEqualTo(Reply.bulks("default"));
        assertThat(admin.call("ACL USERS")).isEqualTo(Reply.bulks("default"));
    }

    @Test
    void aFollowerThatWasCutOffClosesOnlyThoseWhoSignedInWithAPasswordThatHadGone() {
        Caller earlier = signedIn(follower, "shop", "+@all");
        group.isolate(follower, 8 * TIMEOUT);
        group.await("it misses its leader", () -> !follower.member().view().isInStep());
        leader.call("ACL SETUSER shop resetpass >rotated");
        Caller later = follower.connect();
        assertThat(later.call("AUTH shop secret")).isEqualTo(Reply.ok());

        group.await("the later one is closed", () -> !later.isOpen());

        assertThat(earlier.call("PING").text()).isEqualTo("PONG");
    }

    @Test
    void aRuleMayNameACommandThatAMemberHasRenamedOrRemoved() {
        group.machines().forEach(GroupMachine::kill);
        leader.configure("--rename-command FLUSHALL hidden");
        // The two spaces give an empty name, which removes the command.
        follower.configure("--rename-command FLUSHALL  --hz 10");
        group.start();

        for (GroupMachine machine : group.machines()) {
            assertThat(machine.call("ACL SETUSER of-" + machine + " on +@all -flushall"))
                    .isEqualTo(Reply.ok());
        }
        // Only one member knows this name, so the log must have the usual one.
        leader.call("ACL SETUSER of-a -hidden");
        group.runFor(TIMEOUT);

        assertThat(group.machines())
                .extracting(machine -> machine.call("ACL LIST"))
                .containsOnly(leader.call("ACL LIST"));
        assertThat(group.machines())
                .allMatch(machine -> machine.info("consensus_state").equals("fit"));
    }

    @Test
    void everyByteOfANameOrAPatternReachesAllMembers() {
        List<String> command = List.of(
                "ACL",
                "SETUSER",
                ACCENTED + "\"'\\",
                "on",
                ">p w\u00ff",
                "~" + ACCENTED + "\"*",
                "(%R~'a &\u0001 +get)");

        assertThat(follower.connect().call(command)).isEqualTo(Reply.ok());
        Reply users = leader.call("ACL LIST");
        compact(leader);
        follower.wipe();
        group.machines().forEach(GroupMachine::kill);
        group.start();

        assertThat(users.items()).hasSize(2);
        for (GroupMachine machine : group.machines()) {
            assertThat(machine.call("ACL LIST")).isEqualTo(users);
            assertThat(machine.connect().call(List.of("AUTH", command.get(2), "p w\u00ff")))
                    .isEqualTo(Reply.ok());
        }
    }

    private void compact(GroupMachine machine) {
        machine.call("SET padding " + "x".repeat(2000));
        group.await(
                "it has a checkpoint",
                () -> !machine.info("consensus_snapshot_index").equals("-1"));
    }

    private static Caller signedIn(GroupMachine machine, String name, String rights) {
        Caller caller = machine.connect();
        caller.call("ACL SETUSER " + name + " on >secret " + rights);
        assertThat(caller.call("AUTH " + name + " secret")).isEqualTo(Reply.ok());
        return caller;
    }

    private static Reply inMulti(GroupMachine machine, String command) {
        Caller caller = machine.connect();
        caller.call("MULTI");
        caller.call(command);
        return caller.call("EXEC").items().get(0);
    }
}
