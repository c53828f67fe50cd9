package dev.ebb.sharding.protocol;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.slots.HashSlots;
import dev.ebb.consensus.simulation.Caller;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.resp.Reply;
import dev.ebb.sharding.simulation.SimulatedCluster;
import dev.ebb.sharding.state.MovePhase;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What no Redis Cluster can be compared with: the states that only Ebb has, and its own refusals. */
class ClusterProtocolTest {
    @Test
    void aGroupInNoClusterListsItselfWithNoSlots() {
        try (SimulatedCluster cluster = new SimulatedCluster(1, 3).start()) {
            GroupMachine leader = cluster.leader(0);
            GroupMachine follower = cluster.group(0).allBut(leader).get(0);

            assertThat(follower.call("CLUSTER SLOTS").items()).isEmpty();
            assertThat(follower.call("CLUSTER INFO").text()).contains("cluster_state:fail", "cluster_known_nodes:3");
            assertThat(lineOf(follower, leader)).endsWith(" master - 0 0 0 connected");
            assertThat(lineOf(follower, follower)).contains(" myself,slave " + idOf(leader));
            assertThat(follower.call("CLUSTER MYSHARDID")).isEqualTo(leader.call("CLUSTER MYSHARDID"));
        }
    }

    @Test
    void aNodeThatHasYetToReadItsLogDoesNotClaimThatThereAreNoSlots() {
        try (SimulatedCluster cluster = new SimulatedCluster(1, 3)) {
            GroupMachine alone = cluster.machines().get(0);
            alone.start();

            assertThat(alone.call("CLUSTER SLOTS").text()).startsWith("LOADING");
            assertThat(alone.call("CLUSTER INFO").text()).contains("cluster_state:fail");
            assertThat(alone.call("CLUSTER KEYSLOT b").number()).isEqualTo(3300);
        }
    }

    @Test
    void aDeadFollowerIsFlaggedAndLeftOutOfTheSlotsUntilItIsBack() {
        try (SimulatedCluster cluster = new SimulatedCluster(2, 3).form()) {
            GroupMachine follower = cluster.group(0).allBut(cluster.leader(0)).get(0);
            String id = idOf(follower);
            follower.kill();
            cluster.runFor(4 * TIMEOUT);

            for (GroupMachine node : cluster.machines()) {
                if (node.isUp()) {
                    assertThat(lineOf(node, follower)).contains(" slave,fail ").endsWith(" disconnected");
                    assertThat(idsInSlots(node)).hasSize(2).doesNotContain(id);
                }
            }

            follower.start();
            cluster.await(
                    "all list it again",
                    () -> cluster.machines().stream()
                            .allMatch(node -> idsInSlots(node).contains(id)));
        }
    }

    @Test
    void aShardThatIsDownKeepsItsSlotsAndLeavesTheOthersOk() {
        try (SimulatedCluster cluster = new SimulatedCluster(2, 1).form()) {
            cluster.move("0-99", 1);
            GroupMachine dead = cluster.leader(1);
            GroupMachine survivor = cluster.leader(0);
            dead.kill();
            cluster.runFor(4 * TIMEOUT);

            assertThat(lineOf(survivor, dead)).contains(" master,fail ").endsWith(" disconnected 0-99");
            assertThat(survivor.call("CLUSTER SLOTS").items()).hasSize(2);
            assertThat(survivor.call("CLUSTER INFO").text()).contains("cluster_state:ok", "cluster_slots_fail:100");
        }
    }

    @Test
    void theSlotsHaveNoHoleOrOverlapThroughAMoveAndAnElection() {
        try (SimulatedCluster cluster = new SimulatedCluster(2, 3).form()) {
            cluster.beginMove("100-199,3300", 1);
            cluster.awaitCommitted(0, MovePhase.RELEASED).kill();

            cluster.await("the job ends", () -> {
                cluster.machines().stream()
                        .filter(GroupMachine::isUp)
                        .forEach(ClusterProtocolTest::assertSlotsAreWhole);
                return !cluster.map().isBusy();
            });
            cluster.awaitAgreement();
            assertThat(cluster.redirectionIn(cluster.leader(0).call("GET b"))).isEqualTo(cluster.leader(1));
            assertThat(lineOf(cluster.leader(0), cluster.leader(1))).endsWith(" connected 100-199 3300");
        }
    }

    @Test
    void aSlotsKeysAreFoundAmongOthersAndGoWithIt() {
        try (SimulatedCluster cluster = new SimulatedCluster(2, 1).form()) {
            GroupMachine source = cluster.leader(0);
            source.connect().call(List.of("EVAL", "for i = 1, 5000 do redis.call('SET', i, i) end", "0"));
            source.call("MSET {b}1 v {b}2 v {b}3 v");
            long count = 3
                    + IntStream.rangeClosed(1, 5000)
                            .filter(i -> SimulatedCluster.slotOf("" + i) == 3300)
                            .count();

            assertThat(source.call("CLUSTER GETKEYSINSLOT 3300 2").items()).hasSize(2);
            assertThat(source.call("CLUSTER GETKEYSINSLOT 3300 99").items())
                    .hasSize((int) count)
                    .contains(Reply.bulk("{b}1"), Reply.bulk("{b}2"), Reply.bulk("{b}3"));

            cluster.beginMove("3300", 1);
            GroupMachine target = cluster.awaitEntered(1, MovePhase.READY);
            cluster.separate(0, 1, TIMEOUT / 4);
            assertThat(target.call("CLUSTER COUNTKEYSINSLOT 3300").number()).isZero();
            cluster.awaitJob();
            assertThat(source.call("CLUSTER GETKEYSINSLOT 3300 99").items()).isEmpty();
            assertThat(target.call("CLUSTER COUNTKEYSINSLOT 3300").number()).isEqualTo(count);
        }
    }

    @Test
    void aFollowerRedirectsAScriptThatMayWriteEvenAfterReadonly() {
        try (SimulatedCluster cluster = new SimulatedCluster(1, 3).form()) {
            GroupMachine leader = cluster.leader(0);
            Caller caller = cluster.group(0).allBut(leader).get(0).connect();
            caller.call("READONLY");

            assertThat(cluster.redirectionIn(caller.call("EVAL return(1) 1 b"))).isEqualTo(leader);
            assertThat(caller.call("EVAL_RO return(1) 1 b")).isEqualTo(Reply.integer(1));
        }
    }

    @Test
    void whatEbbDoesOtherwiseIsRefusedWithAdvice() {
        try (SimulatedCluster cluster = new SimulatedCluster(1, 1).form()) {
            GroupMachine node = cluster.leader(0);

            assertThat(node.call("CLUSTER SETSLOT 1 STABLE").text())
                    .startsWith("ERR")
                    .contains("ebb shards move");
            assertThat(node.call("CLUSTER MEET a 1").text()).startsWith("ERR").contains("ebb shards add");
            assertThat(node.call("SENTINEL MASTERS").text()).startsWith("ERR").contains("cluster client");
        }
    }

    @Test
    void aUserCanBeGivenSomeSubcommands() {
        try (SimulatedCluster cluster = new SimulatedCluster(1, 1).form()) {
            Caller caller = cluster.leader(0).connect();
            caller.call("ACL SETUSER app on >pw +cluster|slots +sentinel -cluster|syncslots");
            assertThat(caller.call("AUTH app pw")).isEqualTo(Reply.ok());

            assertThat(caller.call("CLUSTER SLOTS").items()).hasSize(1);
            assertThat(caller.call("CLUSTER NODES").text()).startsWith("NOPERM");
        }
    }

    @Test
    void aRuleIsTakenOnlyIfItsKeysAndItsStreamShareAHashTag() {
        try (SimulatedCluster cluster = new SimulatedCluster(1, 1).form()) {
            Caller caller = cluster.leader(0).connect();
            for (String prefix : List.of("CONFIG", "CONSENSUS CONFIG")) {
                for (String pattern : List.of("cart:*", "{b}*", "*{a}", "?{a}", "[x]{a}", "{a*}", "{a", "{}{a}*")) {
                    assertThat(setRule(caller, prefix, pattern + " expired-to {a}:gone")
                                    .text())
                            .as(pattern)
                            .contains("must have the same hash tag");
                }
                assertThat(setRule(caller, prefix, "x:{a}:* expired-to {a}:gone\nother:* ttl 5"))
                        .isEqualTo(Reply.ok());
            }
        }
    }

    private static Reply setRule(Caller caller, String prefix, String rule) {
        List<String> words = new ArrayList<>(List.of(prefix.split(" ")));
        words.addAll(List.of("SET", "key-rule", rule));
        return caller.call(words);
    }

    private static void assertSlotsAreWhole(GroupMachine node) {
        long next = 0;
        for (Reply range : node.call("CLUSTER SLOTS").items()) {
            assertThat(range.items().get(0).number()).isEqualTo(next);
            assertThat(range.items()).hasSizeGreaterThan(2);
            next = range.items().get(1).number() + 1;
        }
        assertThat(next).isEqualTo(HashSlots.COUNT);
    }

    private static List<String> idsInSlots(GroupMachine node) {
        Reply slots = node.call("CLUSTER SLOTS");
        return (slots instanceof Reply.Failure ? List.<Reply>of() : slots.items())
                .stream()
                        .flatMap(range -> range.items().stream().skip(2))
                        .map(member -> member.items().get(2).text())
                        .toList();
    }

    private static String idOf(GroupMachine node) {
        return node.call("CLUSTER MYID").text();
    }

    private static String lineOf(GroupMachine asked, GroupMachine subject) {
        return asked.call("CLUSTER NODES")
                .text()
                .lines()
                .filter(line -> line.contains(" " + subject.address().name() + "@"))
                .findFirst()
                .orElseThrow();
    }
}
