package dev.ebb.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.io.Disk;
import dev.ebb.replication.replica.LinkState;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The test plays the primary, byte by byte. */
class ReplicaSideTest {
    private static final String ID = "a".repeat(40);
    private static final String MARK = "m".repeat(40);
    private static final String GREETINGS = "+PONG\r\n+OK\r\n+OK\r\n" + "-ERR Unrecognized REPLCONF option\r\n"
            + "-ERR Unrecognized REPLCONF option\r\n";
    private static final String FULL_SYNC = GREETINGS + "\n+FULLRESYNC " + ID + " 100\r\n\n";

    @AutoClose
    private final Network network = new Network();

    private final TestServer replica = network.start("replicaof node 99");
    private final String snapshot = snapshotOf("SET theirs 1 PXAT 5");

    @BeforeEach
    void holdOldData() {
        replica.data.set("old", "1");
    }

    @Test
    void theHandshakeGivesTheUserThePasswordAndTheAnnouncedAddress() {
        List.of("masteruser ann", "masterauth secret", "replica-announce-ip 10.1.2.3", "replica-announce-port 7")
                .forEach(replica.data::configure);
        send("-NOAUTH Authentication required.\r\n" + "+OK\r\n".repeat(6));

        assertThat(sent())
                .containsExactly(
                        "PING",
                        "AUTH ann secret",
                        "REPLCONF listening-port 7",
                        "REPLCONF ip-address 10.1.2.3",
                        "REPLCONF capa eof capa psync2 capa ebb-lz4 capa ebb-chunks capa ebb-member-deadlines"
                                + " capa ebb-idempotent-streams capa ebb-released-entries capa ebb-newer-commands",
                        "REPLCONF version 9.1.0",
                        "REPLCONF ebb-origin ?",
                        "PSYNC ? -1");
    }

    @Test
    void aSnapshotThatEndsWithAMarkMayComeAByteAtATimeAndKeepsItsExpiredKeys() {
        network.packetBytes = 1;
        send(FULL_SYNC + "$EOF:" + MARK + "\r\n" + snapshot + MARK);

        assertThat(replica.data.strings()).containsExactly(Map.entry("0/theirs", "1@5"));
        assertThat(sent()).endsWith("REPLCONF ACK 100");
    }

    @Test
    void aSnapshotInChunksMayComeAByteAtATimeWithBlankLinesBetweenAndTheStreamRightBehind() {
        network.packetBytes = 1;
        String chunks = ";9\r\n" + snapshot.substring(0, 9) + "\r\n\n;" + (snapshot.length() - 9) + "\r\n"
                + snapshot.substring(9) + "\r\n;0\r\n";
        send(FULL_SYNC + "$?\r\n" + chunks + "SET k v\r\n");

        assertThat(replica.data.strings()).containsOnlyKeys("0/theirs", "0/k");
    }

    @ParameterizedTest
    @ValueSource(strings = {";-1", ";", "$5", ";99999999999999999999"})
    void aChunkWithoutALengthEndsTheLink(String line) {
        send(FULL_SYNC + "$?\r\n" + line + "\r\n");

        assertThat(replica.replication.linkState()).isEqualTo(LinkState.DOWN);
        assertThat(replica.data.strings()).containsOnlyKeys("0/old");
    }

    @Test
    void theOldDataStaysUntilTheSnapshotHasArrivedWhole() {
        send(FULL_SYNC + counted(snapshot).substring(0, snapshot.length()));
        assertThat(replica.info("master_sync_in_progress")).isEqualTo("1");
        network.cutAll();
        network.settle();

        assertThat(replica.data.strings()).containsOnlyKeys("0/old");
        assertThat(replica.disk.list(Disk.ROOT)).isEmpty();
    }

    @Test
    void theOldDataStaysIfTheSnapshotDoesNotFitOnTheDisk() {
        replica.disk.leaveRoomFor(10);
        send(FULL_SYNC + counted(snapshot));

        assertThat(replica.replication.linkState()).isEqualTo(LinkState.DOWN);
        assertThat(replica.data.strings()).containsOnlyKeys("0/old");
    }

    @Test
    void aDamagedSnapshotLeavesNoneOfItsKeysAndNoClaimToItsHistory() {
        send(FULL_SYNC + counted(snapshot.replace("theirs", "thIirs")));

        assertThat(replica.data.strings()).isEmpty();
        network.passSeconds(1);
        send(GREETINGS);
        assertThat(sent()).endsWith("PSYNC ? -1");
    }

    @Test
    void aDamagedSnapshotLeavesTheFilesOfTheOldDataAlone() {
        replica.save();
        byte[] saved = replica.disk.bytesOf(Path.of("dump.rdb"));
        List<String> replacements = new ArrayList<>();
        replica.log.onRestart = () -> replacements.add("replaced");

        send(FULL_SYNC + counted(snapshot.replace("theirs", "thIirs")));

        assertThat(replica.replication.hasLostData()).isTrue();
        assertThat(replacements).isEmpty();
        assertThat(replica.disk.bytesOf(Path.of("dump.rdb"))).isEqualTo(saved);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HTTP/1.1 400\r\n",
                GREETINGS + "+CONTINUE\r\n",
                GREETINGS + "+FULLRESYNC short 1\r\n",
                GREETINGS + "-LOADING\r\n"
            })
    void anAnswerThatMakesNoSenseEndsTheLinkUntilASecondLater(String answers) {
        send(answers);
        assertThat(replica.replication.linkState()).isEqualTo(LinkState.DOWN);

        network.passSeconds(1);
        assertThat(replica.replication.linkState()).isEqualTo(LinkState.HANDSHAKE);
        assertThat(replica.data.strings()).containsOnlyKeys("0/old");
    }

    @Test
    void aCommandThatFailsIsCountedAndTheStreamGoesOn() {
        String stream = "NOSUCH k\r\nSET k v\r\nREPLCONF GETACK *\r\n";
        send(FULL_SYNC + counted(snapshot) + stream);

        assertThat(replica.data.get("k")).isEqualTo("v");
        assertThat(replica.info("unexpected_error_replies")).isEqualTo("1");
        assertThat(sent()).endsWith("REPLCONF ACK " + (100 + stream.length()) + " EBB-SKIPPED 1");
    }

    @Test
    void aWriteThatFindsNoMemoryIsNotAcknowledgedAndCostsAFullSync() {
        send(FULL_SYNC + counted(snapshot));
        sent();
        Wire wire = network.wires.get(0);
        replica.replayer.lacksMemory = true;
        send("SET k v\r\nREPLCONF GETACK *\r\n");
        assertThat(wire.replicaEnd.inFlight.isEmpty()).isTrue();

        network.passSeconds(1);
        send(GREETINGS);
        assertThat(sent()).endsWith("PSYNC ? -1");
    }

    @Test
    void aWriteThatRunsOutOfMemoryHalfwayIsNotAskedForAgain() {
        send(FULL_SYNC + counted(snapshot));
        replica.replayer.runsOutAfterApplying = true;

        send("APPEND k v\r\n");
        network.passSeconds(1);
        send(GREETINGS);

        assertThat(sent()).endsWith("PSYNC ? -1");
    }

    @Test
    void aTransactionLargerThanTheBuffersIsAppliedAndCounted() {
        send(FULL_SYNC + counted(snapshot));
        replica.data.configure("maxmemory-buffers 2mb");
        network.packetBytes = 20_000;
        String stream =
                "MULTI\r\n" + ("APPEND k x\r\nSET filler " + "x".repeat(10_000) + "\r\n").repeat(300) + "EXEC\r\n";

        send(stream);

        assertThat(replica.data.get("k")).hasSize(300);
        assertThat(replica.replication.offset()).isEqualTo(100 + stream.length());
    }

    @Test
    void aDownloadThatBreaksOffGivesBackItsBuffers() {
        send(FULL_SYNC + "$1000000\r\n");
        network.wires.get(0).primaryEnd.send("x".repeat(100_000));
        network.wires.get(0).carry(null, Integer.MAX_VALUE);
        assertThat(replica.info("mem_buffers_replication")).isNotEqualTo("0");

        network.cutAll();
        network.settle();

        assertThat(replica.info("mem_buffers_replication")).isEqualTo("0");
    }

    @Test
    void whileASnapshotHoldsWritesBackThePrimaryIsNotRead() {
        send(FULL_SYNC + counted(snapshot));
        replica.replayer.holdsBack = true;
        send("SET k v\r\n");
        network.passSeconds(61);
        assertThat(network.wires.get(0).replicaEnd.reading).isFalse();
        assertThat(replica.replication.offset()).isEqualTo(100);

        replica.replayer.holdsBack = false;
        network.settle();
        assertThat(replica.data.get("k")).isEqualTo("v");
        assertThat(network.wires.get(0).replicaEnd.reading).isTrue();
    }

    private String snapshotOf(String command) {
        TestServer source = network.start();
        source.write(command);
        source.save();
        return new String(source.disk.bytesOf(Path.of("dump.rdb")), ISO_8859_1);
    }

    private static String counted(String bytes) {
        return "$" + bytes.length() + "\r\n" + bytes;
    }

    private void send(String text) {
        network.settle();
        MemoryLink link = network.wires.get(0).primaryEnd;
        link.send(Slice.of(text.getBytes(ISO_8859_1)));
        for (int i = 0; i < text.length() && !link.inFlight.isEmpty(); i++) {
            network.turn();
        }
        network.settle();
    }

    private List<String> sent() {
        RequestReader reader = RequestReader.standalone();
        network.wires.get(0).replicaEnd.deliver(reader.input(), Integer.MAX_VALUE);
        List<String> commands = new ArrayList<>();
        for (Request request = new Request(); reader.next(request); ) {
            commands.add(request.toString());
        }
        return commands;
    }
}
