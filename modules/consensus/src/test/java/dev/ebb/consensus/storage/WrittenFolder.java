package dev.ebb.consensus.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.consensus.log.LogEntry;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.proto.RaftProtos.RaftPeerProto;
import org.apache.ratis.proto.RaftProtos.RaftPeerRole;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.MD5FileUtil;

/** A member's folder for a test to arrange. Ratis's own writer makes its segments, so they have the real format. */
final class WrittenFolder {
    static final long TERM = 3;
    static final int PREALLOCATED_BYTES = 2048;

    final Path consensus;
    final RaftFolder raft;

    WrittenFolder(Path dir) throws IOException {
        consensus = dir.resolve("consensus");
        raft = RaftFolder.in(consensus);
        Files.createDirectories(raft.logFolder());
        Files.createDirectories(raft.snapshotFolder());
        Files.writeString(raft.vote(), "#\nterm=" + TERM + "\nvotedFor=127.0.0.1\\:1\n");
        Files.write(raft.memberList(), entry(0).toByteArray());
    }

    /** The first is a list of members. The others are long enough for their lengths to take two bytes. */
    static LogEntryProto entry(long index) {
        LogEntryProto.Builder entry = LogEntryProto.newBuilder().setTerm(TERM).setIndex(index);
        if (index == 0) {
            return entry.setConfigurationEntry(RaftConfigurationProto.newBuilder()
                            .addPeers(RaftPeerProto.newBuilder()
                                    .setId(ByteString.copyFromUtf8("127.0.0.1:1"))
                                    .setAddress("127.0.0.1:2")
                                    .setStartupRole(RaftPeerRole.FOLLOWER)))
                    .build();
        }
        LogEntry batch = new LogEntry(
                TERM, index, false, ByteBuffer.wrap("v\0".repeat(60).getBytes(UTF_8)));
        return entry.setStateMachineLogEntry(StateMachineLogEntryProto.newBuilder()
                        .setCallId(index)
                        .setLogData(ByteString.copyFrom(batch.encode())))
                .build();
    }

    Path closed(long first, long last) throws IOException {
        return segment("log_" + first + "-" + last, first, last);
    }

    /** With zeros after its entries, as a running member has it. */
    Path open(long first, long last) throws IOException {
        Path file = segment("log_inprogress_" + first, first, last);
        return resize(file, PREALLOCATED_BYTES);
    }

    Path segment(String name, long first, long last) throws IOException {
        Path file = raft.logFolder().resolve(name);
        try (SegmentedRaftLogOutputStream out = new SegmentedRaftLogOutputStream(
                file.toFile(), false, 1 << 20, PREALLOCATED_BYTES, ByteBuffer.allocate(PREALLOCATED_BYTES))) {
            for (long index = first; index <= last; index++) {
                out.write(entry(index));
            }
        }
        return file;
    }

    StoredSnapshot snapshot(long term, long index) throws IOException {
        Path file = Files.writeString(raft.snapshotFolder().resolve("snapshot." + term + "_" + index), "data " + index);
        MD5FileUtil.computeAndSaveMd5ForFile(file.toFile());
        return new StoredSnapshot(file, term, index);
    }

    void committed(long index) throws IOException {
        Watermark.NONE
                .withCommitted(index)
                .withList(0, entry(0).getConfigurationEntry())
                .write(raft);
    }

    Audit audit() throws IOException {
        return new Audit(raft);
    }

    /** The names of the segments, and of the files of snapshots, wherever they are. */
    List<String> files() throws IOException {
        try (Stream<Path> all = Files.walk(consensus)) {
            return all.filter(Files::isRegularFile)
                    .map(FileTrees::nameOf)
                    .filter(name -> !name.startsWith("raft-meta") && !name.equals("watermark"))
                    .sorted()
                    .toList();
        }
    }

    static Path resize(Path file, long bytes) throws IOException {
        return Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) bytes));
    }

    static void zero(Path file, int from, int to) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        Arrays.fill(bytes, from, Math.min(to, bytes.length), (byte) 0);
        Files.write(file, bytes);
    }

    static void flip(Path file, int bit) throws IOException {
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
            open.seek(bit / Byte.SIZE);
            int value = open.read() ^ (1 << (bit % Byte.SIZE));
            open.seek(bit / Byte.SIZE);
            open.write(value);
        }
    }
}
