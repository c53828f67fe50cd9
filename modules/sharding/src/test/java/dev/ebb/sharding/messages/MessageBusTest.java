package dev.ebb.sharding.messages;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static dev.ebb.sharding.simulation.SimulatedCluster.slotOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.consensus.simulation.Caller;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.consensus.simulation.SimulatedNetwork.Traffic;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.SilentLog;
import dev.ebb.sharding.simulation.SimulatedCluster;
import dev.ebb.sharding.state.MovePhase;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SilentLog.class)
class MessageBusTest {
    private final SimulatedCluster cluster = new SimulatedCluster(2, 3);

    @AfterEach
    void close() {
        cluster.close();
    }

    @Test
    void publishReachesEveryNodeOnceFromAnyNodeBeforeAndAfterAFailover() {
        cluster.form();
        GroupMachine first = cluster.leader(0);
        List<List<String>> heard = cluster.machines().stream()
                .filter(machine -> machine != first)
                .map(machine -> listen(machine, "SUBSCRIBE news"))
                .toList();

        publish(first, "PUBLISH news leader");
        first.kill();
        publish(follower(1), "PUBLISH news follower");
        publish(cluster.leader(0), "PUBLISH news successor");
        publish(follower(1), "EVAL return(redis.call('publish','news','script')) 0");
        publish(follower(1), "MULTI", "PUBLISH news queued", "EXEC");

        assertThat(heard)
                .allSatisfy(
                        one -> assertThat(one).containsExactly("leader", "follower", "successor", "script", "queued"));
    }

    @Test
    void spublishStaysInItsShardWhoseFollowersServeIt() {
        cluster.form();
        GroupMachine first = cluster.leader(0);
        List<List<String>> heard = cluster.group(0).allBut(first).stream()
                .map(machine -> listen(machine, "SSUBSCRIBE a"))
                .toList();

        publish(first, "EVAL return(redis.call('spublish','a','script')) 1 a");
        publish(follower(0), "MULTI", "SPUBLISH a queued", "EXEC");
        first.kill();
        publish(cluster.leader(0), "SPUBLISH a successor");

        assertThat(heard).allSatisfy(one -> assertThat(one).containsExactly("script", "queued", "successor"));
        assertThat(cluster.leader(1).info("cluster_messages_received")).isEqualTo("0");
    }

    @Test
    void shardChannelsRouteAsKeysButAreNoneToUsers() {
        cluster.form();
        GroupMachine owner = cluster.leader(0);
        GroupMachine other = cluster.leader(1);

        assertThat(cluster.redirectionIn(other.call("SPUBLISH a m"))).isSameAs(owner);
        assertThat(cluster.redirectionIn(other.call("SSUBSCRIBE a"))).isSameAs(owner);
        assertThat(other.call("SUNSUBSCRIBE a").items().get(0).text()).isEqualTo("sunsubscribe");
        assertThat(owner.call("SSUBSCRIBE a b").text()).startsWith("CROSSSLOT");
        assertThat(owner.call("COMMAND GETKEYS SPUBLISH a m").text()).isEqualTo("ERR The command has no key arguments");
        List<Reply> info = owner.call("COMMAND INFO ssubscribe").items().get(0).items();
        assertThat(info.subList(3, 6)).containsExactly(Reply.integer(1), Reply.integer(-1), Reply.integer(1));
        assertThat(info.get(8).items().get(0).items().get(1).items()).containsExactly(new Reply.Status("not_key"));

        owner.call("ACL SETUSER keyless on nopass +@all &a");
        assertThat(owner.call("ACL DRYRUN keyless SPUBLISH a m")).isEqualTo(Reply.ok());
    }

    @Test
    void aMessageThatTellsOfALostWriteReachesNobody() {
        cluster.form();
        GroupMachine first = cluster.leader(0);
        List<String> heard = listen(cluster.leader(1), "SUBSCRIBE news");
        cluster.group(0).isolate(first, 10 * TIMEOUT);

        var reply = first.connect().post("EVAL redis.call('set','k','v')redis.call('publish','news','lost') 1 k");
        cluster.await("the leader gives up", reply::isDone);
        cluster.group(0).awaitWhole();
        publish(first, "PUBLISH news later");

        assertThat(reply.join()).isNull();
        assertThat(heard).containsExactly("later");
        assertThat(first.info("cluster_messages_dropped")).isEqualTo("1");
    }

    @Test
    void aNodeThatIsCutOffHoldsUpNoOtherAndItsLossesAreCounted() {
        cluster.form();
        GroupMachine sender = follower(0);
        GroupMachine cutOff = follower(1);
        List<String> heardByAll = listen(cluster.leader(1), "SUBSCRIBE news");
        List<String> heardLate = listen(cutOff, "SUBSCRIBE news");
        cluster.network().cut(sender, cutOff, Traffic.LINKS, 100 * TIMEOUT);

        publishNumbers(sender.connect(), 10, TIMEOUT / 100);
        cluster.await("the first message arrives", () -> !heardByAll.isEmpty());
        cluster.runFor(TIMEOUT / 2);
        assertThat(heardByAll).isEqualTo(numbers(0, 10));

        cluster.runFor(3 * TIMEOUT);
        cluster.network().heal();
        publish(sender, "PUBLISH news healed");
        assertThat(heardLate).containsExactly("healed");
        assertThat(sender.info("cluster_messages_dropped")).isEqualTo("10");
    }

    @Test
    void messagesKeepTheirOrderWhenCallsAreLostOrOvertakeEachOther() {
        cluster.form();
        Caller publisher = follower(0).connect();
        GroupMachine receiver = follower(1);
        List<String> heard = listen(receiver, "SUBSCRIBE news");
        cluster.network().degrade(3 * TIMEOUT, 10);

        publishNumbers(publisher, 300, TIMEOUT / 5);

        assertThat(heard.stream().map(Integer::valueOf).toList())
                .isNotEmpty()
                .isSorted()
                .doesNotHaveDuplicates();
    }

    @Test
    void aReleaseEndsTheSubscriptionsToItsSlotsOnEveryMember() {
        cluster.form();
        GroupMachine first = cluster.leader(0);
        List<List<Reply>> pushes = new ArrayList<>();
        for (GroupMachine machine : cluster.group(0).allBut(first)) {
            Caller subscriber = machine.connect();
            subscriber.call("SSUBSCRIBE moving");
            subscriber.call("SSUBSCRIBE staying");
            pushes.add(new ArrayList<>());
            subscriber.onPush(pushes.get(pushes.size() - 1)::add);
        }

        cluster.beginMove(Integer.toString(slotOf("moving")), 1);
        cluster.awaitCommitted(1, MovePhase.READY);
        first.kill();
        cluster.awaitJob();
        cluster.awaitAgreement();
        publish(cluster.leader(0), "SPUBLISH staying m");

        assertThat(pushes)
                .allSatisfy(one -> assertThat(one)
                        .containsExactly(
                                Reply.array(Reply.bulk("sunsubscribe"), Reply.bulk("moving"), Reply.integer(1)),
                                Reply.bulks("smessage", "staying", "m")));
    }

    @Test
    void aGroupInNoClusterPublishesThroughItsLogAndServesNoShardChannel() {
        cluster.start();
        List<String> heard = listen(follower(0), "SUBSCRIBE news");

        publish(cluster.leader(0), "PUBLISH news logged");

        assertThat(heard).containsExactly("logged");
        assertThat(cluster.leader(0).call("SPUBLISH a m").text()).isEqualTo("CLUSTERDOWN Hash slot not served");
    }

    @Test
    void aRemovedShardPublishesOnlyToItsOwnMembers() {
        cluster.form();
        cluster.leader(0).call("SHARDS REMOVE 1");
        cluster.awaitJob();
        cluster.runFor(2 * TIMEOUT);
        List<String> inCluster = listen(cluster.leader(0), "SUBSCRIBE news");
        List<String> inGroup = listen(follower(1), "SUBSCRIBE news");

        publish(cluster.leader(1), "PUBLISH news outsider");

        assertThat(inCluster).isEmpty();
        assertThat(inGroup).containsExactly("outsider");
    }

    @Test
    void aMessageIsRefusedIfItsCopiesForAllNodesWouldNotFitTheHeap() {
        cluster.threshold("message-copies-bytes", 100_000).form();
        List<String> heard = listen(follower(1), "SUBSCRIBE news");
        String longest = "x".repeat(100_000 / 5 - "news".length());

        assertThat(cluster.leader(0).call("PUBLISH news x" + longest).text()).contains("20000 bytes at most");
        publish(cluster.leader(0), "PUBLISH news " + longest);

        assertThat(heard).containsExactly(longest);
    }

    @Test
    void keyspaceNotificationsStayOnTheirNode() {
        cluster.configure("--notify-keyspace-events E$").form();
        List<String> near = listen(cluster.leader(0), "SUBSCRIBE __keyevent@0__:set");
        List<String> far = listen(cluster.leader(1), "SUBSCRIBE __keyevent@0__:set");

        publish(cluster.leader(0), "SET k v");

        assertThat(near).containsExactly("k");
        assertThat(far).isEmpty();
    }

    private GroupMachine follower(int group) {
        return cluster.group(group).allBut(cluster.leader(group)).get(0);
    }

    private void publish(GroupMachine machine, String... commands) {
        Caller caller = machine.connect();
        for (String command : commands) {
            assertThat(caller.call(command)).isNotInstanceOf(Reply.Failure.class);
        }
        cluster.runFor(TIMEOUT / 2);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The subscribers are the witnesses.
    private void publishNumbers(Caller publisher, int count, long pauseNanos) {
        for (String number : numbers(0, count)) {
            publisher.post("PUBLISH news " + number);
            cluster.runFor(pauseNanos);
        }
    }

    private static List<String> listen(GroupMachine machine, String command) {
        List<String> messages = new ArrayList<>();
        Caller subscriber = machine.connect();
        assertThat(subscriber.call(command)).isNotInstanceOf(Reply.Failure.class);
        subscriber.onPush(push -> messages.add(push.items().get(2).text()));
        return messages;
    }

    private static List<String> numbers(int from, int to) {
        return IntStream.range(from, to).mapToObj(Integer::toString).toList();
    }
}
