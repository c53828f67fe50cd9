package dev.ebb.consensus.state;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.consensus.simulation.SimulatedGroup;
import dev.ebb.resp.Reply;
import dev.ebb.scripting.run.Sha1;
import dev.ebb.server.simulation.SilentLog;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SilentLog.class)
class SharedScriptsTest {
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
    void aMemberThatJoinsLaterGetsAScriptFromTheCheckpointWithItsFlags() {
        String sha = follower.call("SCRIPT LOAD #!lua\nreturn(7)--" + "x".repeat(2000))
                .text();
        group.await(
                "it has a checkpoint",
                () -> !leader.info("consensus_snapshot_index").equals("-1"));

        follower.wipe();
        group.start();

        // A script with a shebang is taken to write, unless it says otherwise.
        assertThat(follower.call("EVALSHA " + sha + " 0").text()).startsWith("READONLY");
        assertThat(leader.call("EVALSHA " + sha + " 0")).isEqualTo(Reply.integer(7));
    }

    @Test
    void evalCachesOnOneNodeAndAFlushEmptiesEveryCache() {
        GroupMachine other = group.allBut(leader).get(1);
        other.call("EVAL return(1) 0");
        other.call("SCRIPT LOAD return(2)");
        assertThat(cached(leader, "return(1)", "return(2)")).containsExactly("return(2)");

        assertThat(follower.call("SCRIPT FLUSH ASYNC")).isEqualTo(Reply.ok());
        group.runFor(TIMEOUT);

        assertThat(group.machines())
                .allMatch(machine -> cached(machine, "return(1)", "return(2)").isEmpty());
    }

    @Test
    void aMistakeOrAScriptThatTheGroupHasWritesNothing() {
        leader.call("SCRIPT LOAD return(1)");
        String before = leader.info("consensus_commit_index");

        assertThat(follower.call("SCRIPT LOAD return(").text()).contains("Error compiling");
        assertThat(follower.call("SCRIPT FLUSH LATER")).isInstanceOf(Reply.Failure.class);
        assertThat(follower.call("SCRIPT LOAD return(1)").text()).isEqualTo(shaOf("return(1)"));

        assertThat(leader.info("consensus_commit_index")).isEqualTo(before);
    }

    @Test
    void theGroupForgetsItsOldestScriptsPastTheLeadersLimit() {
        leader.call("CONFIG SET lua-cache-size 2200");

        Stream.of("return(1)", "return(2)", "return(3)").forEach(source -> leader.call("SCRIPT LOAD " + source));
        group.runFor(TIMEOUT);

        assertThat(cached(follower, "return(1)", "return(2)", "return(3)")).containsExactly("return(2)", "return(3)");
    }

    @Test
    void aLoadOrAFlushThatNeverCommitsIsUndone() {
        leader.call("SCRIPT LOAD return(1)");
        group.isolate(leader, 6 * TIMEOUT);
        leader.connect().post("SCRIPT FLUSH");
        group.runFor(TIMEOUT / 4);
        leader.connect().post("SCRIPT LOAD return(2)");

        group.awaitLeaderAmong(group.allBut(leader));
        group.awaitWhole();

        assertThat(cached(leader, "return(1)", "return(2)")).containsExactly("return(1)");
    }

    private static List<String> cached(GroupMachine machine, String... sources) {
        return Stream.of(sources)
                .filter(source -> machine.call("SCRIPT EXISTS " + shaOf(source)).equals(Reply.array(Reply.integer(1))))
                .toList();
    }

    private static String shaOf(String source) {
        return Sha1.hex(Slice.of(source));
    }
}
