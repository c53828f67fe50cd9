package dev.ebb.sharding.users;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static dev.ebb.sharding.simulation.SimulatedCluster.context;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.consensus.simulation.Caller;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.consensus.simulation.SimulatedNetwork.Traffic;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.SilentLog;
import dev.ebb.sharding.simulation.SimulatedCluster;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SilentLog.class)
class ClusterUsersTest {
    private static final long UNTIL_HEALED = 1000 * TIMEOUT;

    private final SimulatedCluster cluster = new SimulatedCluster(2, 3).form();

    @AfterEach
    void close() {
        cluster.close();
    }

    @Test
    void aChangeOnAnyNodeIsInForceThereAtItsReplyAndSoonEverywhere() {
        for (GroupMachine machine : cluster.machines()) {
            assertThat(machine.call("ACL SETUSER " + machine + " on >pw +@all")).isEqualTo(Reply.ok());
            assertThat(has(machine, machine.toString())).isTrue();
        }
        cluster.leader(0).kill();
        cluster.leader(1).kill();
        GroupMachine asked = follower(1);

        assertThat(asked.call("ACL DELUSER s0a nobody")).isEqualTo(Reply.integer(1));
        assertThat(has(asked, "s0a")).isFalse();

        cluster.start();
        cluster.runFor(TIMEOUT);
        assertThat(cluster.machines())
                .allSatisfy(machine -> assertThat(machine.call("ACL USERS"))
                        .isEqualTo(Reply.bulks("default", "s0b", "s0c", "s1a", "s1b", "s1c")));
    }

    @Test
    void aChangeIsCopiedFromTheSuccessorOfALeaderThatDiesRightAfterMakingIt() {
        GroupMachine keeper = cluster.leader(0);
        GroupMachine asked = cluster.leader(1);
        CompletableFuture<@Nullable Reply> reply = asked.connect().post("ACL SETUSER shop on");
        cluster.awaitExactly("shard 0 makes the change", () -> has(keeper, "shop"));
        cluster.network().cut(asked, keeper, Traffic.LINKS, UNTIL_HEALED);
        cluster.runFor(TIMEOUT / 4);
        keeper.kill();
        cluster.await("the command ends", reply::isDone);

        assertThat(requireNonNull(reply.join()).text())
                .satisfiesAnyOf(
                        text -> assertThat(text.equals("OK") && has(asked, "shop"))
                                .isTrue(),
                        text -> assertThat(text).startsWith("ERR the cluster has made the change"));
        cluster.await("the copy has it", () -> has(asked, "shop"));
    }

    @Test
    void whatClientsSendToAllNodesAtOnceSucceedsOnAll() {
        List<Caller> callers =
                cluster.machines().stream().map(GroupMachine::connect).toList();
        for (String command : List.of(
                "ACL SETUSER shop on >pw ~cart:* +@all",
                "SCRIPT LOAD return(1)",
                "CONFIG SET maxmemory-policy allkeys-lru",
                "CONFIG SET requirepass secret")) {
            List<CompletableFuture<@Nullable Reply>> replies =
                    callers.stream().map(caller -> caller.post(command)).toList();
            cluster.await("all answer", () -> replies.stream().allMatch(CompletableFuture::isDone));

            assertThat(replies.stream().map(CompletableFuture::join).distinct())
                    .singleElement()
                    .isNotNull()
                    .isNotInstanceOf(Reply.Failure.class);
        }
        assertThat(cluster.machines())
                .allSatisfy(machine -> assertThat(machine.call("AUTH secret")).isEqualTo(Reply.ok()));
    }

    @Test
    void shardZerosRefusalReachesTheClientAndATransactionCannotWaitForIt() {
        assertThat(follower(1).call("ACL DELUSER default").text())
                .isEqualTo("ERR The 'default' user cannot be removed");

        Caller caller = cluster.leader(1).connect();
        caller.call("MULTI");
        caller.call("ACL SETUSER shop on");
        assertThat(caller.call("EXEC").items().get(0).text()).contains("shard 0", "MULTI");
        assertThat(has(cluster.leader(1), "shop")).isFalse();
    }

    @Test
    void withoutShardZeroUsersWorkAndChangesAreRefusedWithTheReason() {
        follower(1).call("ACL SETUSER shop on >pw +@all");
        cluster.group(0).machines().forEach(GroupMachine::kill);
        cluster.leader(1).kill();

        for (GroupMachine machine : List.of(follower(1), cluster.leader(1))) {
            assertThat(machine.call("ACL DELUSER shop").text())
                    .startsWith("TRYAGAIN The command did not run, as shard 0, which keeps the users, does not answer");
            assertThat(machine.call("AUTH shop pw")).isEqualTo(Reply.ok());
        }
    }

    @Test
    void aShardThatWasCutOffCatchesUpAndClosesWhomItShouldNotHaveLetIn() {
        follower(1).call("ACL SETUSER gone on >pw +@all");
        follower(1).call("ACL SETUSER rotated on >old +@all");
        cluster.separate(0, 1, UNTIL_HEALED);
        cluster.leader(0).call("ACL DELUSER gone");
        cluster.leader(0).call("ACL SETUSER rotated resetpass >new");
        cluster.leader(1).kill();
        cluster.runFor(4 * TIMEOUT);
        Caller gone = signIn(follower(1), "gone pw");
        Caller rotated = signIn(cluster.leader(1), "rotated old");
        Caller innocent = signIn(cluster.leader(1), "default any");

        cluster.network().heal();
        cluster.runFor(2 * TIMEOUT);

        assertThat(List.of(gone.isOpen(), rotated.isOpen(), innocent.isOpen())).containsExactly(false, false, true);
        assertThat(follower(1).call("AUTH rotated new")).isEqualTo(Reply.ok());
    }

    @Test
    void aRevokedUserCannotRestoreItselfThroughAShardThatWasCutOff() {
        for (int tenths = 0; tenths < 18; tenths += 3) {
            follower(1).call("ACL SETUSER admin on >pw +@all");
            Caller admin = signIn(tenths % 2 == 0 ? follower(1) : cluster.leader(1), "admin pw");
            cluster.separate(0, 1, UNTIL_HEALED);
            cluster.leader(0).call("ACL DELUSER admin");
            cluster.runFor(4 * TIMEOUT);

            CompletableFuture<@Nullable Reply> reply = admin.post("ACL SETUSER admin on >pw +@all");
            cluster.runFor(tenths * TIMEOUT / 10);
            cluster.network().heal();
            cluster.await("the command ends", reply::isDone);
            cluster.runFor(TIMEOUT);

            assertThat(cluster.machines())
                    .as("healed after %d tenths: %s", tenths, reply.join())
                    .noneMatch(machine -> has(machine, "admin"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"DELUSER admin", "SETUSER admin -@admin"})
    void aRevokedUserCannotRestoreItselfThroughANodeThatHasYetToHearOfIt(String revocation) {
        GroupMachine keeper = cluster.leader(0);
        for (GroupMachine asked : List.of(follower(0), cluster.leader(1), follower(1))) {
            asked.call("ACL SETUSER admin on >pw +@all");
            Caller admin = signIn(asked, "admin pw");
            cluster.runFor(TIMEOUT);
            cluster.network().cut(keeper, asked, Traffic.RAFT, TIMEOUT / 2);
            cluster.separate(0, 1, TIMEOUT / 2);
            assertThat(keeper.call("ACL " + revocation)).isNotInstanceOf(Reply.Failure.class);
            Reply revoked = keeper.call("ACL LIST");

            CompletableFuture<@Nullable Reply> reply = admin.post("ACL SETUSER admin on >pw +@all");
            cluster.await("the command ends", reply::isDone);
            cluster.runFor(2 * TIMEOUT);

            assertThat(cluster.machines())
                    .as("through %s", asked)
                    .allSatisfy(machine -> assertThat(machine.call("ACL LIST")).isEqualTo(revoked));
        }
    }

    @Test
    void aChangeThatShardZeroNeverCommitsIsNeverCopied() {
        GroupMachine deposed = cluster.leader(0);
        cluster.group(1)
                .afterEachTurn(machine -> assertThat(has(machine, "lost")).isFalse());
        cluster.group(0).isolate(deposed, 10 * TIMEOUT);

        CompletableFuture<@Nullable Reply> reply = deposed.connect().post("ACL SETUSER lost on");
        cluster.await("the leader gives up", reply::isDone);
        cluster.group(0).awaitWhole();

        assertThat(reply.join()).isNull();
        assertThat(follower(1).call("ACL SETUSER kept on")).isEqualTo(Reply.ok());
    }

    @Test
    void aCopyNeverGoesBackInTimeThroughDelaysAndChangesOfLeader() {
        Map<GroupMachine, Integer> seen = new HashMap<>();
        cluster.group(1).afterEachTurn(machine -> {
            if (machine.leads() && requireNonNull(machine.member().leader()).isSettled()) {
                int users = context(machine).engine().access().users().all().size();
                assertThat(seen.values()).allMatch(earlier -> earlier <= users);
                seen.put(machine, users);
            }
        });
        cluster.network().degrade(TIMEOUT / 5, 30);

        for (int i = 0; i < 40; i++) {
            GroupMachine asked = cluster.time().anyOf(cluster.machines());
            CompletableFuture<@Nullable Reply> reply = asked.connect().post("ACL SETUSER u" + i);
            cluster.runFor(cluster.time().upTo(TIMEOUT));
            if (i % 8 == 7) {
                GroupMachine leader = cluster.leader(i / 8 % 2);
                leader.kill();
                leader.start();
            }
            cluster.await("the command ends", reply::isDone);
            assertThat(!Reply.ok().equals(reply.join()) || has(cluster.leader(0), "u" + i))
                    .isTrue();
        }
        cluster.network().heal();
        cluster.start().runFor(2 * TIMEOUT);

        Reply users = cluster.leader(0).call("ACL LIST");
        assertThat(users.items()).hasSizeGreaterThan(10);
        assertThat(cluster.machines())
                .allSatisfy(machine -> assertThat(machine.call("ACL LIST")).isEqualTo(users));
    }

    @Test
    void aRemovedShardCannotChangeTheClustersUsers() {
        cluster.leader(0).call("SHARDS REMOVE 1");
        cluster.awaitJob();
        cluster.runFor(4 * TIMEOUT);

        assertThat(cluster.leader(1).call("ACL SETUSER shop on").text()).contains("of which it is no shard");
        assertThat(has(cluster.leader(0), "shop")).isFalse();

        cluster.leader(1).call("SHARDS CREATE");
        assertThat(cluster.leader(1).call("ACL SETUSER shop on")).isEqualTo(Reply.ok());
    }

    /** One that has heard of the present leader. A change that is passed on to a dead one has an unknown outcome. */
    private GroupMachine follower(int group) {
        GroupMachine leader = cluster.leader(group);
        GroupMachine follower = cluster.group(group).allBut(leader).stream()
                .filter(GroupMachine::isUp)
                .findFirst()
                .orElseThrow();
        cluster.await(
                follower + " follows " + leader,
                () -> leader.address().name().equals(follower.member().view().leaderName()));
        return follower;
    }

    private static Caller signIn(GroupMachine machine, String userAndPassword) {
        Caller caller = machine.connect();
        assertThat(caller.call("AUTH " + userAndPassword)).isEqualTo(Reply.ok());
        return caller;
    }

    /** No time passes, as it would for a command. */
    private static boolean has(GroupMachine machine, String user) {
        return context(machine).engine().access().users().find(user) != null;
    }
}
