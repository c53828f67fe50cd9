package dev.ebb.server.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.ByteSink;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.stats.Section;
import dev.ebb.commands.Pauses;
import dev.ebb.commands.SlowSnapshot;
import dev.ebb.commands.TestNode;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    private final Clients clients = new Clients(
            node.engine.table(),
            node.engine.dispatcher(),
            node.engine.executor(),
            node.engine.access(),
            () -> 10 << 20,
            node.directives,
            node.statistics);
    private long safeOffset;
    private boolean peersAreLocal = true;

    @Test
    void requestsSplitAnywhereGiveTheSameReplies() {
        Wire wire = new Wire();

        "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$1\r\nv\r\n\r\nGET k\nHELLO 3 x\r\n"
                .chars()
                .forEach(letter -> wire.type(Character.toString(letter)));

        assertThat(wire.take()).isEqualTo("+OK\r\n$1\r\nv\r\n-ERR Syntax error in HELLO option 'x'\r\n");
    }

    @Test
    void requestsBeforeAProtocolErrorRunAndThoseAfterDoNot() {
        Wire wire = new Wire().type("SET a 1\r\n*1\r\n$x\r\nSET b 1\r\n");

        assertThat(wire.take()).isEqualTo("+OK\r\n-ERR Protocol error: invalid bulk length\r\n");
        assertThat(wire.closed).isTrue();
        node.expect("MGET a b -> [\"1\", nil]");
    }

    @Test
    void loneRequestsThatArePrefetchedTogetherEachSeeWhatTheEarlierOnesDid() {
        IntStream.range(0, 10_000).forEach(i -> node.ask("SET", "k" + i, "old"));
        List<String> requests =
                List.of("GET k1", "DEL k1", "GET k1", "APPEND k2 " + "x".repeat(50), "STRLEN k2", "*x", "GET");
        List<Wire> wires = requests.stream()
                .map(request -> new Wire().arrive(request + "\r\n"))
                .toList();

        assertThat(wires)
                .extracting(Wire::take)
                .containsExactly(
                        "$3\r\nold\r\n",
                        ":1\r\n",
                        "$-1\r\n",
                        ":53\r\n",
                        ":53\r\n",
                        "-ERR Protocol error: invalid multibulk length\r\n",
                        "-ERR wrong number of arguments for 'get' command\r\n");
    }

    @Test
    void aRequestThatIsPrefetchedWithOthersIsHeldToItsClientsLimits() {
        IntStream.range(0, 10_000).forEach(i -> node.ask("SET", "k" + i, "old"));
        node.expect("ACL SETUSER default >secret");
        List<Wire> wires = List.of(new Wire().arrive("*11\r\n"), new Wire().arrive("*11\r\n"));

        assertThat(wires)
                .extracting(Wire::take)
                .containsOnly("-ERR Protocol error: unauthenticated multibulk length\r\n");
    }

    @Test
    void noClientIsEvictedForRoomThatWasTakenOnlyToSaveACopy() {
        node.configure("maxmemory-clients 256kb");
        List<Wire> wires = Stream.generate(Wire::new).limit(4).toList();

        wires.forEach(wire -> wire.arriveInPlace("SET k " + "x".repeat(20_000)));

        assertThat(wires).extracting(wire -> wire.type("\r\n").take()).containsOnly("+OK\r\n");
    }

    @Test
    void noClientIsEvictedForALoneRequestThatFollowsALargeOne() {
        IntStream.range(0, 10_000).forEach(i -> node.ask("SET", "k" + i, "old"));
        node.configure("maxmemory-clients 1mb");
        List<Wire> wires = Stream.generate(() -> new Wire().type("SET k " + "x".repeat(60_000) + "\r\n"))
                .limit(10)
                .toList();

        wires.forEach(wire -> wire.arrive("STRLEN k\r\n"));

        assertThat(wires).extracting(Wire::take).containsOnly("+OK\r\n:60000\r\n");
    }

    @Test
    void aBrowsersPostRunsNothing() {
        Wire wire = new Wire().type("POST / HTTP/1.1\r\nHost: localhost\r\n\r\nSET k v\r\n");

        assertThat(wire.closed).isTrue();
        node.expect("DBSIZE -> 0");
    }

    @Test
    void repliesThatCouldHaveSeenAWriteWaitUntilItIsSafe() {
        clients.gate().follow(new ReplyGate.Rule() {
            @Override
            public long ticket() {
                return node.engine.keyspace().effects().offset();
            }

            @Override
            public long safeTicket() {
                return safeOffset;
            }
        });
        Wire writer = new Wire().type("SET k v\r\n").type("PING\r\n");
        Wire reader = new Wire().type("GET k\r\n");

        assertThat(new Wire().type("PING\r\n").take()).isEqualTo("+PONG\r\n");
        assertThat(writer.take() + reader.take()).isEmpty();

        safeOffset = node.engine.keyspace().effects().offset();
        assertThat(writer.take()).isEqualTo("+OK\r\n+PONG\r\n");
        assertThat(reader.take()).isEqualTo("$1\r\nv\r\n");
    }

    @Test
    void aClientThatStopsSendingStillGetsAllItsReplies() {
        Wire wire = new Wire().type("SAVE\r\nPING\r\n");
        wire.connection.inputEnded();
        assertThat(wire.take()).isEmpty();

        node.runChores();

        assertThat(wire.take()).isEqualTo("+OK\r\n+PONG\r\n");
        assertThat(wire.closed).isTrue();
    }

    @Test
    void postponedRequestsRunInOrderWhenThePauseEnds() {
        node.engine.pauses().set(this, Pauses.Scope.WRITES);
        Wire wire = new Wire().type("GET k\r\nINCR k\r\nGET k\r\n");
        assertThat(wire.take()).isEqualTo("$-1\r\n");

        node.engine.pauses().set(this, Pauses.Scope.NONE);
        node.runChores();

        assertThat(wire.take()).isEqualTo(":1\r\n$1\r\n1\r\n");
    }

    @Test
    void aPostponedClientIsNeitherIdleNorDoneWhenItsInputEnds() {
        node.configure("timeout 1");
        node.expect("CLIENT PAUSE 5000 WRITE");
        Wire wire = new Wire().type("INCR k\r\n");
        wire.connection.inputEnded();
        node.advance(3000);
        node.runChores();
        assertThat(wire.take()).isEmpty();
        assertThat(wire.closed).isFalse();

        node.advance(2000);
        node.runChores();

        assertThat(wire.take()).isEqualTo(":1\r\n");
    }

    @Test
    void aRequestThatWaitsForASnapshotRunsOnceItsValueIsWritten() {
        SlowSnapshot.addBigList(node, "big");
        SlowSnapshot.start(node);
        Wire wire = new Wire().type("RPUSH big x\r\n");
        assertThat(wire.take()).isEmpty();

        node.runChores();

        assertThat(wire.take()).isEqualTo(":11\r\n");
    }

    @Test
    void aClientThatReadsNothingIsDroppedAtTheOutputLimit() {
        node.configure("client-output-buffer-limit normal 1mb 0 0");
        node.expect("SETRANGE big 300000 x");
        Wire wire = new Wire().type("GET big\r\n".repeat(100));

        IntStream.range(0, 100).forEach(turn -> turn());

        assertThat(wire.closed).isTrue();
        assertThat(node.info(Section.COMMANDSTATS, "cmdstat_get")).startsWith("calls=4,");
    }

    @Test
    void aSubscriberThatReadsNothingIsDroppedAtItsOwnLimit() {
        node.configure("client-output-buffer-limit pubsub 1000 0 0");
        Wire subscriber = new Wire().type("SUBSCRIBE news\r\n");
        Wire publisher = new Wire();
        for (int i = 0; i < 10; i++) {
            publisher.type("PUBLISH news " + "x".repeat(300) + "\r\n");
            turn();
        }

        assertThat(subscriber.closed).isTrue();
        assertThat(publisher.take()).isEqualTo(":1\r\n".repeat(3) + ":0\r\n".repeat(7));
    }

    @Test
    void messagesPastTheLimitAreNotKeptUntilTheTurnEnds() {
        node.configure("client-output-buffer-limit pubsub 1000 0 0");
        Wire subscriber = new Wire().type("SUBSCRIBE news\r\n");
        subscriber.take();

        node.expect("PUBLISH news hello\n".repeat(100));

        assertThat(subscriber.connection.session().replies().size()).isZero();
        assertThat(subscriber.take()).isEmpty();
        assertThat(subscriber.closed).isTrue();
    }

    @Test
    void aSubscriberIsNeverIdle() {
        node.configure("timeout 10");
        Wire subscriber = new Wire().type("SUBSCRIBE news\r\n");
        Wire former = new Wire().type("SUBSCRIBE news\r\nUNSUBSCRIBE\r\n");
        node.advance(10_001);
        turn();

        assertThat(subscriber.closed).isFalse();
        assertThat(former.closed).isTrue();
    }

    @Test
    void aMonitorIsNeverIdle() {
        node.configure("timeout 10");
        Wire former = new Wire().type("MONITOR\r\nRESET\r\n");
        Wire monitor = new Wire().type("MONITOR\r\n");
        node.advance(10_001);
        turn();
        assertThat(monitor.closed).isFalse();
        assertThat(former.closed).isTrue();
    }

    @Test
    void aShortageOutsideAHandlerCostsOnlyThatClientAndLeavesNoBuffer() {
        node.engine.executor().observe(call -> {
            if (call.is(1, "huge")) {
                throw new OutOfMemoryError("Java heap space");
            }
        });

        assertThat(new Wire().type("GET huge\r\n").closed).isTrue();

        assertThat(figure(Section.MEMORY, "mem_buffers_requests")).isZero();
        assertThat(new Wire().type("PING\r\n").take()).isEqualTo("+PONG\r\n");
    }

    @Test
    void queuedCommandsCountTowardsTheLimitOnInput() {
        node.configure("client-query-buffer-limit 1mb");
        String set = "SET k " + "x".repeat(50_000) + "\r\n";
        Wire wire = new Wire().type("MULTI\r\n");
        IntStream.range(0, 20).forEach(i -> wire.type(set));
        assertThat(wire.closed).isFalse();

        assertThat(wire.type(set).closed).isTrue();
    }

    @Test
    void limitsOnClientsAreEnforced() {
        node.configure("maxclients 2");
        node.configure("timeout 10");
        node.configure("client-query-buffer-limit 1mb");
        Wire idle = new Wire();
        Wire flooding = new Wire();

        assertThat(new Wire().take()).isEqualTo("-ERR max number of clients reached\r\n");
        assertThat(flooding.type("*1\r\n$2000000\r\n" + "x".repeat(1 << 20)).closed)
                .isTrue();
        assertThat(idle.closed).isFalse();
        node.advance(10_001);
        turn();
        assertThat(idle.closed).isTrue();
    }

    @Test
    void aClientThatIsSlowlyReadingIsNotIdle() {
        node.configure("timeout 2");
        Wire wire = new Wire().type("ECHO 0123456789\r\n");

        for (int second = 0; second < 10; second++) {
            wire.sent.removeFirst(1);
            node.advance(1000);
            turn();
        }

        assertThat(wire.closed).isFalse();
    }

    @Test
    void protectedModeRefusesAnotherMachineUntilThereIsAPassword() {
        peersAreLocal = false;
        Wire refused = new Wire().type("SET k v\r\n");

        assertThat(refused.take()).startsWith("-DENIED ").hasLineCount(1);
        assertThat(refused.closed).isTrue();
        node.expect("DBSIZE -> 0\nACL SETUSER default >secret");
        assertThat(new Wire().type("AUTH secret\r\n").take()).isEqualTo("+OK\r\n");

        node.expect("ACL SETUSER default nopass");
        node.configure("protected-mode no");
        assertThat(new Wire().type("PING\r\n").take()).isEqualTo("+PONG\r\n");
    }

    @Test
    void largeRequestsNeedAnAuthThoughItMayComeInTheSamePipeline() {
        node.expect("ACL SETUSER default >secret");
        String large = "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$20000\r\n" + "x".repeat(20_000) + "\r\n";

        assertThat(new Wire().type(large).take()).isEqualTo("-ERR Protocol error: unauthenticated bulk length\r\n");
        assertThat(new Wire().type("AUTH no\r\n*11\r\n").take()).endsWith("unauthenticated multibulk length\r\n");
        assertThat(new Wire().type("AUTH secret\r\n" + large).take()).isEqualTo("+OK\r\n+OK\r\n");
    }

    @Test
    void aClientWithNoPasswordThatNeverReadsIsClosed() {
        node.expect("ACL SETUSER default >secret");
        Wire wire = new Wire();

        for (int i = 0; i < 8; i++) {
            wire.type("PING\r\n".repeat(5000));
        }

        assertThat(wire.closed).isTrue();
    }

    @Test
    void aClientIsClosedWhenItsChannelOrItsUserGoes() {
        node.expect("ACL SETUSER ann on nopass +@all &a &b");
        Wire onA = new Wire().type("AUTH ann x\r\nSUBSCRIBE a\r\n");
        Wire onB = new Wire().type("AUTH ann x\r\nSUBSCRIBE b\r\n");

        node.expect("ACL SETUSER ann resetchannels &b\nPUBLISH a x -> 0");
        assertThat(List.of(onA.closed, onB.closed)).containsExactly(true, false);

        Wire deleter = new Wire().type("AUTH ann x\r\nACL DELUSER ann\r\nPING\r\n");
        assertThat(deleter.take()).isEqualTo("+OK\r\n:1\r\n");
        assertThat(List.of(onB.closed, deleter.closed)).containsOnly(true);
    }

    @Test
    void theOutputLimitStopsAReplyWhileItIsBuilt() {
        node.configure("client-output-buffer-limit normal 1mb 0 0");
        node.expect("SETRANGE big 99999 x");
        Wire wire = new Wire().type("MGET" + " big".repeat(1000) + "\r\n");

        assertThat(wire.closed).isTrue();
        assertThat(wire.take()).isEmpty();
        assertThat(figure(Section.MEMORY, "mem_buffers_peak")).isLessThan(2 << 20);
        assertThat(figure(Section.MEMORY, "mem_clients_normal")).isZero();
    }

    @Test
    void aReadThatWouldPassTheLimitOfBuffersGetsAnErrorAndItsClientGoesOn() {
        node.expect("SETRANGE big 99999 x");
        node.configure("maxmemory-buffers 4mb");
        Wire wire = new Wire().type("PING\r\nMGET" + " big".repeat(1000) + "\r\nPING\r\n");

        assertThat(wire.take()).matches("\\+PONG\r\n-OOM .*\r\n\\+PONG\r\n");
        assertThat(figure(Section.MEMORY, "mem_buffers_peak")).isLessThan(5 << 20);
    }

    @Test
    void aRequestThatWouldPassTheLimitOfBuffersClosesItsClient() {
        node.configure("maxmemory-buffers 4mb");
        Wire wire = new Wire().type("*2\r\n$4\r\nECHO\r\n$9000000\r\n");
        IntStream.range(0, 80).forEach(i -> wire.type("x".repeat(100_000)));

        assertThat(wire.closed).isTrue();
        assertThat(figure(Section.MEMORY, "mem_clients_normal")).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"maxmemory-clients 2mb", "maxmemory-clients 20%", "maxmemory-buffers 2mb"})
    void oneMessageToManyStalledSubscribersStaysWithinTheLimit(String limit) {
        List<Wire> subscribers = Stream.generate(() -> new Wire().type("SUBSCRIBE news\r\n"))
                .limit(200)
                .toList();
        subscribers.forEach(subscriber -> subscriber.isStalled = true);
        node.configure(limit);
        new Wire().type("PUBLISH news " + "x".repeat(30_000) + "\r\n");

        long closed =
                subscribers.stream().filter(subscriber -> subscriber.closed).count();
        assertThat(closed).isBetween(130L, 150L).isEqualTo(figure(Section.STATS, "evicted_clients"));
        assertThat(figure(Section.MEMORY, "mem_buffers_peak")).isLessThan(2_500_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"WATCH %s", "SUBSCRIBE %s", "BLPOP %s 0", "CLIENT TRACKING ON BCAST PREFIX %s"})
    void wordsThatAreKeptForClientsCountTowardsTheirLimit(String command) {
        node.configure("maxmemory-clients 1mb");
        List<Wire> wires = IntStream.range(0, 100)
                .mapToObj(i -> new Wire().type(command.formatted(i + "x".repeat(20_000)) + "\r\n"))
                .toList();

        assertThat(wires.stream().filter(wire -> wire.closed).count()).isBetween(45L, 80L);
        wires.forEach(wire -> wire.connection.close());
        assertThat(figure(Section.MEMORY, "mem_clients_normal")).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "WATCH a a b;UNWATCH",
                "SUBSCRIBE a a b;UNSUBSCRIBE c a;RESET",
                "BLPOP a a b 1",
                "CLIENT TRACKING ON BCAST PREFIX a;CLIENT TRACKING OFF"
            })
    void wordsThatAreNoLongerKeptNoLongerCount(String commands) {
        Wire wire = new Wire().type(commands.replace(";", "\r\n") + "\r\n");
        node.advance(1001);
        node.runChores();
        wire.take();

        assertThat(figure(Section.MEMORY, "mem_clients_normal")).isZero();
    }

    @Test
    void aBlockedClientThatHasBeenDroppedTakesNothing() {
        Wire blocked = new Wire().type("BLPOP jobs 0\r\n");
        blocked.connection.drop("a test");
        new Wire().type("RPUSH jobs one\r\n");
        node.expect("LLEN jobs -> 1");
    }

    @Test
    void theClientThatHoldsMostIsEvictedUnlessItIsExempt() {
        node.expect("SETRANGE big 999999 x");
        node.configure("maxmemory-clients 4mb");
        List<Wire> wires = List.of(new Wire().type("CLIENT NO-EVICT ON\r\n"), new Wire(), new Wire());
        wires.forEach(wire -> wire.isStalled = true);
        wires.get(0).type("MGET big big big big big\r\n");
        wires.get(1).type("MGET big big big\r\n");
        assertThat(wires).noneMatch(wire -> wire.closed);

        wires.get(2).type("MGET big big\r\n");
        assertThat(wires).extracting(wire -> wire.closed).containsExactly(false, true, false);
    }

    @Test
    void repliesWaitForAStalledSocketAndTheConnectionClosesOnlyAfterThem() {
        Wire wire = new Wire();
        wire.isStalled = true;
        wire.type("ECHO one\r\nQUIT\r\n");
        assertThat(wire.closed).isFalse();

        wire.isStalled = false;
        wire.connection.drained();
        assertThat(wire.take()).isEqualTo("$3\r\none\r\n+OK\r\n");
        assertThat(wire.closed).isTrue();
    }

    @Test
    void clientInfoHasTheFieldsThatLibrariesParse() {
        assertThat(new Wire().type("CLIENT INFO\r\n").take())
                .containsPattern(
                        " fd=-?\\d+ .* qbuf=\\d+ qbuf-free=\\d+ argv-mem=\\d+ multi-mem=0 .* obl=0 oll=0 omem=0 ");
    }

    private long figure(Section section, String field) {
        return Long.parseLong(node.info(section, field));
    }

    private void turn() {
        clients.serveAfterReading();
        clients.run();
        clients.flush();
    }

    private final class Wire implements Transport {
        final ByteSink sent = new ByteSink();
        final Connection connection = clients.accept(this);
        boolean closed;
        boolean isStalled;

        Wire type(String text) {
            connection.receive(Slice.of(text).asByteBuffer());
            turn();
            return this;
        }

        /** Unlike {@link #type}, it leaves the turn open for other clients' requests. */
        Wire arrive(String text) {
            connection.receiveAmongOthers(Slice.of(text).asByteBuffer());
            return this;
        }

        void arriveInPlace(String text) {
            ByteBuffer bytes = Slice.of(text).asByteBuffer();
            if (connection.receiveInPlace(room -> room.asByteBuffer().put(bytes).position()) == 0) {
                arrive(text);
            }
        }

        String take() {
            turn();
            String text = sent.view().toString();
            sent.clear();
            return text;
        }

        @Override
        public void send(Slice bytes) {
            sent.append(bytes);
        }

        @Override
        public int offer(Slice bytes) {
            int count = isStalled ? 0 : bytes.length();
            sent.append(bytes.part(0, count));
            return count;
        }

        @Override
        public long unsentBytes() {
            return sent.size();
        }

        @Override
        public void finish() {
            closed = true;
        }

        @Override
        public void close() {
            closed = true;
        }

        @Override
        public String remoteAddress() {
            return "127.0.0.1:1";
        }

        @Override
        public String localAddress() {
            return "127.0.0.1:2";
        }

        @Override
        public boolean isLocal() {
            return peersAreLocal;
        }
    }
}
