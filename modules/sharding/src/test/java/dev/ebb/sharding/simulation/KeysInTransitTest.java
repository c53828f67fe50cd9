package dev.ebb.sharding.simulation;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static dev.ebb.server.simulation.Timeline.MS;
import static dev.ebb.sharding.simulation.SimulatedCluster.context;
import static dev.ebb.sharding.simulation.SimulatedCluster.slotOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.consensus.simulation.Caller;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.SilentLog;
import dev.ebb.sharding.state.MovePhase;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the two sides of a move do with, and show of, the keys that are on their way. */
@ExtendWith(SilentLog.class)
class KeysInTransitTest {
    private static final String MOVING = Integer.toString(slotOf("{m}"));
    private static final String SETTLED = Integer.toString(slotOf("{t}"));

    private final SimulatedCluster cluster = new SimulatedCluster(2, 3);

    @AfterEach
    void close() {
        cluster.close();
    }

    @Test
    void noMemberOfTheTargetShowsAKeyBeforeItOwnsIt() {
        cluster.form();
        cluster.move(SETTLED, 1);
        cluster.call("{t}", "SET {t}own v");
        cluster.call("{m}", "SET {m}string v EX 1000");
        cluster.call("{m}", "HSETEX {m}hash EX 1000 FIELDS 1 f v");
        Reply digest = cluster.leader(1).call("DEBUG DIGEST");

        stallAtReady(20 * TIMEOUT);
        cluster.runFor(TIMEOUT / 2);

        for (GroupMachine member : cluster.group(1).machines()) {
            assertThat(storedOn(member)).isEqualTo(3);
            assertThat(member.call("DBSIZE")).isEqualTo(Reply.integer(1));
            assertThat(member.info("db0")).isEqualTo("keys=1,expires=0,avg_ttl=0,subexpiry=0");
            assertThat(member.call("KEYS *").toString()).contains("{t}own").doesNotContain("{m}");
            assertThat(member.call("SCAN 0").toString()).contains("{t}own").doesNotContain("{m}");
            assertThat(member.call("RANDOMKEY")).isEqualTo(Reply.bulk("{t}own"));
            assertThat(member.call("DEBUG DIGEST")).isEqualTo(digest);
        }
        cluster.awaitJob();
        assertThat(cluster.leader(1).info("db0")).matches("keys=3,expires=1,avg_ttl=\\d+,subexpiry=1");
    }

    @Test
    void noObserverOnEitherSideHearsOfAnImportOrAPurge() {
        cluster.configure("--notify-keyspace-events KEA --slowlog-log-slower-than 0")
                .form();
        cluster.call("{m}", "SET {m}k v");
        cluster.runFor(TIMEOUT);
        List<Reply> heard = new ArrayList<>();
        for (GroupMachine machine : cluster.machines()) {
            listen(machine, heard, "PSUBSCRIBE __key*");
            listen(machine, heard, "HELLO 3", "CLIENT TRACKING ON BCAST");
            machine.call("CONFIG RESETSTAT");
            machine.call("SLOWLOG RESET");
            machine.call("HOTKEYS START METRICS 1 NET");
            listen(machine, heard, "MONITOR");
        }

        cluster.move(MOVING, 1);
        cluster.await(
                "the source has purged",
                () -> cluster.group(0).machines().stream().allMatch(member -> storedOn(member) == 0));

        for (GroupMachine machine : cluster.machines()) {
            heard.add(machine.call("SLOWLOG GET -1"));
            heard.add(machine.call("HOTKEYS GET"));
            assertThat(machine.call("INFO commandstats").text())
                    .doesNotContain("cmdstat_set", "cmdstat_restore", "cmdstat_unlink");
        }
        assertThat(heard.toString()).doesNotContain("{m}k");
        cluster.call("{m}", "SET {m}k again");
        cluster.await("the new owner's write is heard", () -> heard.toString().contains("__keyspace@0__:{m}k"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"periodic", "timer"})
    void whatFallsDueOnItsWayStaysUntilItHasOneOwnerAndHoldsUpNothingElse(String strategy) {
        cluster.configure("--expire-strategy " + strategy).form();
        cluster.move(SETTLED, 1);
        long soonMs = TIMEOUT / MS / 2;
        cluster.call("{m}", "XADD {m}stream IDMP producer one * f v");
        cluster.call("{m}", "XCFGSET {m}stream IDMP-DURATION 1");
        cluster.call("{m}", "XADD {m}stream IDMP producer two * f v");
        cluster.call("{m}", "SET {m}string v PX " + soonMs);
        cluster.call("{m}", "HSETEX {m}hash PX " + soonMs + " FIELDS 1 f v");
        cluster.call("{t}", "SET {t}string v PX " + (soonMs + 50));
        cluster.call("{t}", "HSETEX {t}hash PX " + (soonMs + 50) + " FIELDS 1 f v");

        GroupMachine source = cluster.leader(0);
        GroupMachine target = stallAtReady(10 * TIMEOUT);
        cluster.runFor(TIMEOUT * 3 / 4);
        source.call("KEYS *");
        assertThat(context(source).state().held().isEmpty()).isFalse();
        assertThat(storedOn(source)).isEqualTo(3);

        cluster.await("the target's own keys have expired", () -> storedOn(target) == 3);
        long offset = context(target).keyspace().effects().offset();
        cluster.runFor(5 * TIMEOUT);
        target.call("KEYS *");
        assertThat(context(target).keyspace().effects().offset()).isEqualTo(offset);
        assertThat(context(target).table().sizeOfSlot(slotOf("{m}"))).isEqualTo(3);
        assertThat(storedOn(source)).as("after the hold has timed out").isEqualTo(1);
    }

    @Test
    void anExpiredKeyGetsItsEntryOnlyOnTheShardThatHasTheStream() {
        cluster.configure("--key-rule {t}* expired-to {t}log --key-rule {m}* expired-to elsewhere")
                .form();
        cluster.move(MOVING + "," + SETTLED, 1);
        cluster.call("{t}", "SET {t}k v PX 1");
        cluster.call("{m}", "SET {m}k v PX 1");
        cluster.runFor(TIMEOUT);

        assertThat(cluster.call("{t}", "XLEN {t}log")).isEqualTo(Reply.integer(1));
        assertThat(cluster.leader(1).info("expired_entries_dropped")).isEqualTo("1");
        assertThat(storedOn(cluster.leader(1))).isEqualTo(1);
    }

    @Test
    void aFullCacheTakesAMoveAtTheCostOfItsOwnKeys() {
        cluster.threshold("move-piece-bytes", 4096).form();
        cluster.move(SETTLED, 1);
        fill("{t}", 600);
        fill("{m}", 400);
        GroupMachine target = cluster.leader(1);
        long limit = context(target).keyspace().memory().usedBytes();
        target.call("CONFIG SET maxmemory-policy allkeys-lru maxmemory " + limit);

        cluster.move(MOVING, 1);

        assertThat(context(target).table().sizeOfSlot(slotOf("{m}"))).isEqualTo(400);
        assertThat(context(target).keyspace().memory().usedBytes()).isLessThanOrEqualTo(limit);
    }

    private static long storedOn(GroupMachine machine) {
        return context(machine).table().size();
    }

    private static void listen(GroupMachine machine, List<Reply> heard, String... commands) {
        Caller listener = machine.connect();
        listener.onPush(heard::add);
        for (String command : commands) {
            assertThat(listener.call(command)).isNotInstanceOf(Reply.Failure.class);
        }
    }

    private void fill(String tag, int count) {
        List<String> words = new ArrayList<>(List.of("MSET"));
        for (int i = 0; i < count; i++) {
            words.addAll(List.of(tag + i, "v".repeat(200)));
        }
        cluster.call(tag, words);
    }

    /** Returns the target's leader, which has all the keys and cannot tell the source so. */
    private GroupMachine stallAtReady(long nanos) {
        cluster.beginMove(MOVING, 1);
        GroupMachine target = cluster.awaitEntered(1, MovePhase.READY);
        cluster.separate(0, 1, nanos);
        return target;
    }
}
