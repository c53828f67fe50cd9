package dev.ebb.it.consensus;

import static dev.ebb.it.consensus.GuardedGroup.PASSWORD;
import static dev.ebb.it.consensus.GuardedGroup.ask;
import static dev.ebb.it.consensus.GuardedGroup.info;
import static dev.ebb.it.consensus.GuardedGroup.name;
import static dev.ebb.it.harness.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.ebb.it.harness.Patience;
import dev.ebb.it.harness.Processes;
import dev.ebb.it.harness.Programs;
import dev.ebb.it.harness.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.FailoverParams;

/** The manual's clients, and an operator's tools, meet one group's faults. The steps share the group, and run in order. */
@Execution(ExecutionMode.SAME_THREAD)
class GroupClientsIT {
    @RegisterExtension
    final Processes processes = new Processes();

    private final Map<String, LibraryClient> connected = new LinkedHashMap<>();
    private final List<Runnable> closings = new ArrayList<>();
    private GuardedGroup group;
    private Server first;

    @Test
    void theManualShowsTheJavaSetUpsAsTheyAre() throws IOException {
        String source = Files.readString(
                Programs.checkout().resolve("it-tests/src/test/java/dev/ebb/it/consensus/ManualClients.java"));

        assertThat(LibraryClient.examples("java"))
                .hasSize(3)
                .allSatisfy(example -> assertThat(source).containsIgnoringWhitespaces(example));
    }

    @TestFactory
    Stream<DynamicTest> clientsAndToolsFollowTheGroup() throws IOException {
        group = new GuardedGroup(processes);
        closings.add(group::close);
        first = group.nodes().get(0);
        List<String> nodes = group.names();
        Map<String, Supplier<LibraryClient>> libraries = new LinkedHashMap<>();
        libraries.put("Jedis", () -> LibraryClient.jedis(nodes, PASSWORD));
        libraries.put("Lettuce", () -> LibraryClient.lettuce(nodes, PASSWORD));
        libraries.put("Redisson", () -> LibraryClient.redisson(nodes, PASSWORD));
        libraries.put("ioredis", () -> LibraryClient.ioredis(processes, "ioredis", nodes, PASSWORD));
        libraries.put("ioredis-5", () -> LibraryClient.ioredis(processes, "ioredis5", nodes, PASSWORD));
        libraries.put("redis-py", () -> LibraryClient.redisPy(processes, nodes, PASSWORD));

        List<DynamicTest> steps = new ArrayList<>();
        steps.add(dynamicTest("a lone node says why it is not ready", this::startOneByOne));
        libraries.forEach((library, setUp) ->
                steps.add(dynamicTest(library + " connects", () -> connected.put(library, connect(library, setUp)))));
        steps.add(dynamicTest("WAIT agrees with INFO", this::waitForBothFollowers));
        steps.add(dynamicTest("a script cannot forge a switch", this::forgeASwitch));
        steps.add(dynamicTest("all follow a crash of the leader, and a lock survives", this::crashTheLeader));
        steps.add(dynamicTest("Redisson's first lock waits out a hand-over", this::lockJustAfterAHandOver));
        steps.add(dynamicTest("all follow a hand-over", this::handOverToTheFirst));
        steps.add(dynamicTest("all leave a leader that is cut off", this::cutOffTheFirst));
        libraries.forEach((library, setUp) -> steps.add(
                dynamicTest(library + " gets past the first node", () -> connect(library + "-afresh", setUp))));
        steps.add(dynamicTest("the tools show the member that is cut off", this::inspectTheGroup));
        return steps.stream();
    }

    @AfterEach
    void disconnect() {
        closings.forEach(Runnable::run);
    }

    private void startOneByOne() {
        group.start(first);
        await("the obstacle").until(() -> GuardedGroup.status(first).contains("needs an answer from every peer"));
        assertThat(GuardedGroup.states(first)).containsExactly("loading");
        assertThat(group.get(first, "/ready").statusCode()).isEqualTo(503);

        group.allBut(first).forEach(group::start);
        group.awaitFit();
        await("all to be ready")
                .until(() -> group.nodes().stream()
                        .allMatch(node -> group.get(node, "/ready").statusCode() == 200));
        assertThat(first.log()).contains(" has joined the group");
    }

    /** The first try has to succeed: a client that cannot connect at an application's start stops it. */
    private LibraryClient connect(String word, Supplier<LibraryClient> setUp) {
        LibraryClient client = assertTimeoutPreemptively(Patience.LIMIT, setUp::get);
        closings.add(0, client.closing());
        client.writing().accept(word);
        return client;
    }

    private void waitForBothFollowers() {
        Server leader = group.awaitFit();
        long copies = ask(leader, jedis -> {
            jedis.set("k", "v");
            return jedis.waitReplicas(2, 0);
        });

        assertThat(copies).isEqualTo(2);
        await("INFO to agree").until(() -> info(leader).says("connected_slaves", "2"));
    }

    private void forgeASwitch() {
        String script = "return redis.call('PUBLISH', '+switch-master', 'ebb 127.0.0.1 1 127.0.0.1 2')";

        group.nodes()
                .forEach(node -> assertThatThrownBy(() -> ask(node, jedis -> jedis.eval(script)))
                        .hasMessageContaining("only the server publishes"));
    }

    private void crashTheLeader() {
        RedissonClient redisson = ManualClients.redisson(group.names(), PASSWORD);
        closings.add(0, () -> redisson.shutdown(0, 5, TimeUnit.SECONDS));
        RLock lock = redisson.getLock("lock");
        lock.lock(10, TimeUnit.MINUTES);

        Server crashed = group.leaderAmong(group.nodes()).kill();

        writeWithAll("crash", group.allBut(crashed));
        await("the lock to be read").ignoreExceptions().until(lock::isHeldByCurrentThread);
        group.start(crashed);
    }

    /** Before its first lock Redisson tries WAIT, here most likely on the former leader. */
    private void lockJustAfterAHandOver() {
        Server former = group.awaitFit();
        RedissonClient redisson = ManualClients.redisson(group.names(), PASSWORD);
        closings.add(0, () -> redisson.shutdown(0, 5, TimeUnit.SECONDS));
        ask(former, Jedis::failover);
        group.leaderAmong(group.allBut(former));

        assertThat(redisson.getLock("first").tryLock()).isTrue();
    }

    private void handOverToTheFirst() {
        await("the first node to lead").ignoreExceptions().until(() -> {
            Server leader = group.awaitFit();
            if (leader != first) {
                ask(
                        leader,
                        jedis -> jedis.failover(FailoverParams.failoverParams().to(first.address())));
            }
            return leader == first;
        });

        writeWithAll("hand-over", group.nodes());
    }

    private void cutOffTheFirst() {
        group.cutOff(first);

        writeWithAll("cut", group.allBut(first));
        await("the first node to notice")
                .ignoreExceptions()
                .until(() -> info(first).says("consensus_leader", ""));
    }

    private void writeWithAll(String occasion, List<Server> running) {
        connected.forEach((library, client) -> await(library + " to write after the " + occasion)
                .ignoreExceptions()
                .untilAsserted(() -> client.writing().accept(library + "-" + occasion)));

        Set<String> written = ask(group.leaderAmong(running), jedis -> jedis.smembers(LibraryClient.KEY));
        connected.keySet().forEach(library -> assertThat(written).contains(library, library + "-" + occasion));
    }

    private void inspectTheGroup() throws IOException {
        Server leader = group.leaderAmong(group.allBut(first));
        ask(leader, jedis -> jedis.configSet("maxclients", "999"));
        await("the setting to show").until(() -> GuardedGroup.status(leader).contains("[maxclients]"));

        String metrics = group.get(leader, "/metrics").body();
        assertThat(metrics.lines())
                .contains(
                        "ebb_consensus_member_info{member=\"" + name(first)
                                + "\",role=\"follower\",state=\"silent\"} 1.0",
                        "ebb_consensus_differing_setting{directive=\"maxclients\"} 1.0");
        for (String file : List.of("alerts.yml", "dashboard.json")) {
            assertThat(groupMetricsIn(Files.readString(Programs.checkout().resolve("deploy/monitoring/" + file))))
                    .isNotEmpty()
                    .isSubsetOf(groupMetricsIn(metrics));
        }
        assertThat(top()).containsPattern(name(first) + " +follower +silent ");
        assertThat(leader.log()).contains(name(first) + " has fallen silent");
        assertThat(group.get(first, "/ready").statusCode()).isEqualTo(503);

        group.heal();
        await("its return to be logged")
                .until(() -> group.nodes().stream()
                        .anyMatch(node -> node.log().lastIndexOf(name(first) + " is back")
                                > node.log().lastIndexOf(name(first) + " has fallen silent")));
    }

    private String top() {
        List<String> command = new ArrayList<>(Programs.ebb("top", "--count", "1", "--interval", "10", "-a", PASSWORD));
        command.addAll(group.names());
        return processes.run(command).out();
    }

    private static List<String> groupMetricsIn(String text) {
        return Pattern.compile("ebb_consensus_\\w+")
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .toList();
    }
}
