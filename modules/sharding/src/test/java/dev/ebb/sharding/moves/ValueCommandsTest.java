package dev.ebb.sharding.moves;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.commands.TestNode;
import dev.ebb.commands.declaration.Group;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.keyspace.memory.Scarcity;
import dev.ebb.keyspace.snapshot.Snapshot;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import dev.ebb.server.simulation.Data;
import dev.ebb.sharding.parts.PartCommand;
import dev.ebb.sharding.parts.StringsCommand;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ValueCommandsTest {
    private static final int ROOM_BYTES = 4096;
    private static final int MEMBERS = 2000;

    @RegisterExtension
    final TestNode source = new TestNode((name, least, usual) -> name.equals("big-value-bytes") ? 1024 : usual);

    @RegisterExtension
    final TestNode target = new TestNode();

    @RegisterExtension
    final TestNode follower = new TestNode();

    private long longestCommandBytes;
    private long mostHeldBytes;

    @BeforeEach
    void addTheCommand() {
        for (TestNode node : List.of(target, follower)) {
            node.engine
                    .table()
                    .add(
                            Group.CLUSTER,
                            List.of(PartCommand.declaration(), StringsCommand.declaration(node.engine.keyspace())));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "APPEND k some-bytes-#",
                "RPUSH k element-#",
                "SADD k #",
                "SADDEX k PX 1# MEMBERS 1 m#",
                "ZADD k #.1 m#",
                "ZADDEX k PX 1# MEMBERS 1 -# m#",
                "HSET k f# v#",
                "HSETEX k PX 1# FIELDS 1 f# v#",
                "XADD k IDMP producer-# id * f v#"
            })
    void aBigValueMovesInBoundedCommandsThoughAllOfItHasExpired(String write) {
        repeat(write);
        source.expect("PEXPIRE k 5");
        List.of(source, target, follower).forEach(node -> node.advance(1_000_000));

        move();

        assertThat(target.engine.keyspace().size()).isEqualTo(1);
        assertThat(longestCommandBytes).isLessThan(ROOM_BYTES / 8);
        assertThat(mostHeldBytes).isLessThan(2 * ROOM_BYTES);
    }

    @Test
    void aStreamKeepsAllThatXinfoShows() {
        repeat("XADD k 1-# f v#");
        source.expect("""
                XGROUP CREATE k g 0
                XGROUP CREATE k unread $
                XGROUP CREATECONSUMER k unread idle
                XREADGROUP GROUP g alice COUNT 700 STREAMS k >
                XCFGSET k IDMP-DURATION 500 IDMP-MAXSIZE 3
                """);
        List.of(source, target).forEach(node -> node.advance(7));
        repeat("XGROUP CREATECONSUMER k g c#");
        source.expect("""
                XREADGROUP GROUP g bob COUNT 700 STREAMS k >
                XDEL k 1-3 1-900 -> 2
                XNACK k g FAIL IDS 3 1-9 1-3 1-800 -> 3
                XTRIM k MINID 1-2
                XADD k IDMP p first * f v
                XADD k IDMP p second * f v
                XADD k IDMP p first * f v
                XGROUP CREATE empty g $ MKSTREAM
                """);

        move();

        assertThat(longestCommandBytes).isLessThan(ROOM_BYTES / 8);
        for (String read : List.of(
                "XINFO STREAM k FULL COUNT 0",
                "XINFO STREAM empty FULL",
                "XREADGROUP GROUP g carol COUNT 2000 CLAIM 0 STREAMS k >",
                "XADD k IDMP p second * f v")) {
            assertThat(withoutLayout(target.call(read))).isEqualTo(withoutLayout(source.call(read)));
        }
    }

    @Test
    void scoresKeepEveryBit() {
        repeat("ZADD k #e-310 m#");
        source.expect("ZADD k -0 zero -inf least inf most");

        move();

        assertThat(target.call("ZRANGE k 0 -1 WITHSCORES")).isEqualTo(source.call("ZRANGE k 0 -1 WITHSCORES"));
    }

    @Test
    void aLongLockStaysALock() {
        source.expect("LOCK ACQUIRE k " + "owner".repeat(2000) + " 1000");

        move();

        assertThat(Data.of(follower.engine.keyspace()).items().get("0/k").lockToken())
                .isPositive();
    }

    @Test
    void aStringLongerThanTheTargetTakesFromClientsMoves() {
        source.expect("SETRANGE k 3000000 end");
        target.configure("proto-max-bulk-len 1mb");

        move();

        target.expect("STRLEN k -> 3000003");
    }

    @Test
    void aPartThatFindsNoMemoryTakesTheValueAway() {
        Replayer replayer = target.engine.newReplayer();
        replayer.apply(Request.of("SHARDS", "PART", "k", "list", "-1", "first"));
        target.replicateTo(follower);
        target.takeAllMemory();

        Request part = Request.of("SHARDS", "PART", "k", "list", "-1", "x", "long".repeat(100_000));

        assertThat(replayer.apply(part)).isEqualTo(ReplayResult.OUT_OF_MEMORY);
        target.assertCopiedBy(follower);
        follower.expect("EXISTS k -> 0");
    }

    @Test
    void aBatchOfStringsThatMightNotFitStoresNone() {
        Replayer replayer = target.engine.newReplayer();
        // This leaves free blocks for a few short strings, and no memory in reserve.
        replayer.apply(Request.of("SHARDS", "PART", "k", "string", "-1", "1", "v"));
        target.replicateTo(follower);
        Scarcity.impose(target.engine.keyspace().memory(), 0);

        Request batch = Request.of("SHARDS", "STRINGS", "a", "v", "-1", "b", "v", "-1");

        assertThat(replayer.apply(batch)).isEqualTo(ReplayResult.OUT_OF_MEMORY);
        assertThat(target.effects()).isEmpty();
        target.expect("EXISTS a b -> 0");
    }

    @Test
    void aBatchOfStringsThatRunsOutOfMemoryPartwayLeavesTheCopiesInAgreement() {
        Replayer replayer = target.engine.newReplayer();
        replayer.apply(Request.of("SHARDS", "STRINGS", "earlier", "v", "-1"));
        Scarcity.impose(target.engine.keyspace().memory(), 0);
        String strings = "plain v -1 timed v %d expired v %d long %s -1 last v -1"
                .formatted(TestNode.START_MS + 1000, TestNode.START_MS - 1000, "v".repeat(3 << 20));

        ReplayResult result = replayer.apply(Request.of(("SHARDS STRINGS " + strings).split(" ")));

        assertThat(result).isEqualTo(ReplayResult.OUT_OF_MEMORY);
        target.replicateTo(follower);
        Data stored = Data.of(target.engine.keyspace());
        assertThat(stored.items()).containsOnlyKeys("0/earlier", "0/plain", "0/timed", "0/expired");
        assertThat(Data.of(follower.engine.keyspace()).contrast(stored)).isEqualTo("[]");
    }

    @Test
    void noClientMaySendAPart() {
        target.expect("SHARDS PART k list -1 x -> -ERR only a shard's log has SHARDS PART");
        target.expect("SHARDS STRINGS k v -1 -> -ERR only a shard's log has SHARDS STRINGS");
    }

    private void repeat(String write) {
        for (int i = 0; i < MEMBERS; i++) {
            source.expect(write.replace("#", Integer.toString(i)));
        }
    }

    private static String withoutLayout(String info) {
        return info.replaceAll("\"radix-tree-\\w+\", \\d+", "");
    }

    /** Sends a snapshot of the source, whose copies must then hold the same. */
    private void move() {
        Keyspace keyspace = source.engine.keyspace();
        RequestReader reader = RequestReader.standalone();
        ByteChain output = new ByteChain(keyspace.buffers(), Purpose.SNAPSHOT);
        SnapshotCommands sink = new SnapshotCommands(SlotSet.ALL, keyspace.buffers(), output, ROOM_BYTES);
        Snapshot snapshot = new Snapshot(keyspace, sink, 16);
        while (!snapshot.hasEnded()) {
            snapshot.advance(keyspace.clock().slice());
            sink.flush();
            mostHeldBytes = Math.max(mostHeldBytes, output.size());
            reader.input().append(output);
            output.clear();
            applyAll(reader);
        }
        assertThat(snapshot.failure()).isNull();
        target.replicateTo(follower);
        for (TestNode copy : List.of(target, follower)) {
            assertThat(Data.of(copy.engine.keyspace()).contrast(Data.of(keyspace)))
                    .isEqualTo("[]");
        }
    }

    private void applyAll(RequestReader reader) {
        Replayer replayer = target.engine.newReplayer();
        for (Request request = new Request(); reader.next(request); reader.consume(request)) {
            longestCommandBytes = Math.max(longestCommandBytes, request.encodedBytes());
            assertThat(replayer.apply(request)).isEqualTo(ReplayResult.APPLIED);
        }
        assertThat(reader.pendingBytes())
                .as("the output ends between two commands")
                .isZero();
    }
}
