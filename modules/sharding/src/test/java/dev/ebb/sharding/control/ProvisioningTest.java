package dev.ebb.sharding.control;

import static dev.ebb.consensus.simulation.SimulatedGroup.TIMEOUT;
import static dev.ebb.sharding.simulation.SimulatedCluster.context;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.consensus.simulation.Caller;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.SilentLog;
import dev.ebb.sharding.simulation.SimulatedCluster;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(SilentLog.class)
class ProvisioningTest {
    private static final int SOURCES = 8;

    private final SimulatedCluster cluster = new SimulatedCluster(2, 3).threshold("move-piece-bytes", 128);
    private final List<String> scripts = new ArrayList<>();

    @BeforeEach
    void foundACluster() {
        cluster.start().create();
        Caller founder = cluster.leader(0).connect();
        for (int i = 0; i < SOURCES; i++) {
            loadLibrary(founder, "f" + i);
            scripts.add(founder.call(List.of("SCRIPT", "LOAD", "return " + i + " -- \u00e9"))
                    .text());
        }
        founder.call("ACL SETUSER shop on >pw +@all");
    }

    @AfterEach
    void close() {
        cluster.close();
    }

    @Test
    void aNewShardHasCommittedShardZerosFunctionsScriptsAndUsersWhenItEntersTheMap() {
        loadLibrary(cluster.leader(1).connect(), "own");

        cluster.add(1);
        cluster.group(0).machines().forEach(GroupMachine::kill);
        cluster.leader(1).kill();

        assertIsProvisioned(cluster.leader(1));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aChangeOfLeaderHalfWayAddsNoShardAndASecondAttemptSucceeds(int group) {
        GroupMachine joining = cluster.leader(1);
        CompletableFuture<@Nullable Reply> reply = cluster.leader(0).connect().post("SHARDS ADD " + joining.address());
        cluster.awaitExactly(
                "some libraries have arrived",
                () -> context(joining).keyspace().libraries().sources().size() > 2);
        cluster.leader(group).kill();
        cluster.await("the attempt ends", reply::isDone);
        cluster.runFor(2 * TIMEOUT);
        assertThat(cluster.map().shards()).hasSize(1);

        cluster.add(1);

        assertIsProvisioned(cluster.leader(1));
    }

    @Test
    void theLogOfAGroupThatJoinsSaysWhichOfItsUsersItLoses() {
        Caller operator = cluster.leader(1).connect();
        operator.call("ACL SETUSER operator on >pw +@all");
        operator.call("CONFIG SET requirepass secret");
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        StreamHandler handler = new StreamHandler(text, new SimpleFormatter());
        Logger log = Logger.getLogger(Provisioning.class.getName());
        log.setLevel(Level.WARNING);
        log.addHandler(handler);
        try {
            cluster.add(1);
        } finally {
            log.removeHandler(handler);
            log.setLevel(null);
            handler.close();
        }

        assertThat(text.toString(StandardCharsets.UTF_8)).contains("[default, operator]", "NO PASSWORD");
        assertIsProvisioned(cluster.leader(1));
    }

    private void assertIsProvisioned(GroupMachine machine) {
        assertThat(machine.call("FUNCTION LIST").items()).hasSize(SOURCES);
        for (int i = 0; i < SOURCES; i++) {
            assertThat(machine.call("FCALL f" + i + " 0")).isEqualTo(Reply.bulk("f" + i));
            assertThat(machine.call("EVALSHA " + scripts.get(i) + " 0")).isEqualTo(Reply.integer(i));
        }
        assertThat(machine.call("ACL USERS")).isEqualTo(Reply.bulks("default", "shop"));
    }

    private static void loadLibrary(Caller caller, String name) {
        String code = "#!lua name=NAME\nredis.register_function('NAME', function() return 'NAME' end)";
        assertThat(caller.call(List.of("FUNCTION", "LOAD", code.replace("NAME", name))))
                .isEqualTo(Reply.bulk(name));
    }
}
