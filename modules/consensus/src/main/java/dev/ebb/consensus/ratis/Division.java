package dev.ebb.consensus.ratis;

import static java.util.Objects.requireNonNull;

import dev.ebb.consensus.log.LogEntry;
import dev.ebb.consensus.log.SharedLog;
import dev.ebb.consensus.raft.Membership;
import dev.ebb.consensus.storage.CallIds;
import dev.ebb.consensus.storage.MemberFolder;
import dev.ebb.consensus.storage.Seed;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServer;
import org.jspecify.annotations.Nullable;

/**
 * This node's part of the group, which Ratis calls a division. A node has none until it founds the group or begins to
 * join it, and has none again once its log has been set aside. Those changes wait for the disk, and for each other.
 */
final class Division {
    private final ClientId client = ClientId.randomId();
    private final CallIds calls = new CallIds(System::currentTimeMillis);
    private final RaftServer server;
    private final MemberFolder folder;
    private volatile RaftServer.@Nullable Division own;

    Division(RaftServer server, MemberFolder folder) {
        this.server = server;
        this.folder = folder;
    }

    /** Starts the server, with the log that the folder holds, if any. */
    void start() throws IOException {
        server.start();
        own = server.getGroupIds().iterator().hasNext() ? server.getDivision(Peers.GROUP) : null;
    }

    RaftServer.@Nullable Division get() {
        return own;
    }

    ClientId client() {
        return client;
    }

    long nextCall() {
        return calls.next();
    }

    Membership membership() {
        if (own == null) {
            return Membership.NO_LOG;
        }
        return folder.isJoining() ? Membership.JOINING : Membership.MEMBER;
    }

    boolean isMember() {
        RaftServer.Division division = own;
        return division != null && division.getRaftConf().getPeer(server.getId()) != null;
    }

    synchronized RaftServer.Division found(RaftPeer self, Seed seed) throws IOException {
        folder.setJoining(false);
        folder.stage(seed);
        return create(List.of(self));
    }

    synchronized RaftServer.Division beginJoining() throws IOException {
        folder.setJoining(true);
        return create(List.of());
    }

    /** Does nothing if the log has been set aside meanwhile, as the join then starts over. */
    synchronized Membership finishJoining() throws IOException {
        if (isMember()) {
            folder.setJoining(false);
        }
        return membership();
    }

    synchronized void setAside(String damage) throws IOException {
        LogMachine machine = LogMachine.of(requireNonNull(own));
        folder.setAside(damage, () -> {
            own = null;
            server.groupManagement(
                    GroupManagementRequest.newRemove(client, server.getId(), nextCall(), Peers.GROUP, false, false));
        });
        machine.noteSetAside();
    }

    /** As {@link SharedLog#read}. */
    SharedLog.@Nullable Slot read(long index) throws IOException {
        RaftServer.Division division = own;
        if (division == null || isUnreadable(division, index)) {
            return null;
        }
        LogEntryProto found;
        try {
            found = division.getRaftLog().get(index);
            if (found == null) {
                throw new IOException("the Raft log lacks entry " + index + ", and no snapshot stands for it");
            }
        } catch (IOException | IllegalStateException e) {
            // The second is how Ratis says that the log has been closed.
            LogMachine.of(division).verifyLogFrom(division, index);
            if (isUnreadable(division, index) || !division.getInfo().isAlive()) {
                return null;
            }
            throw e;
        }
        return new SharedLog.Slot(
                found.getTerm(),
                found.hasStateMachineLogEntry()
                        ? LogEntry.decode(
                                found.getStateMachineLogEntry().getLogData().asReadOnlyByteBuffer())
                        : null);
    }

    /** As {@link SharedLog#verifyCheckpoint}, but it waits for the reading. */
    CompletableFuture<Void> verifyCheckpoint() {
        RaftServer.Division division = own;
        return division == null
                ? CompletableFuture.completedFuture(null)
                : LogMachine.of(division).verifyCheckpoint();
    }

    /**
     * Whether Ratis has closed a division for a reason other than damage. It closes one when it cannot read the next
     * entry to apply, and does not say so.
     */
    static boolean hasFailed(RaftServer.Division division) {
        LogMachine machine = LogMachine.of(division);
        if (division.getInfo().isAlive()) {
            return false;
        }
        machine.verifyLogFrom(division, machine.getLastAppliedTermIndex().getIndex() + 1);
        return machine.damage() == null;
    }

    private static boolean isUnreadable(RaftServer.Division division, long index) {
        LogMachine machine = LogMachine.of(division);
        return machine.damage() != null || machine.isReplaced(index);
    }

    private RaftServer.Division create(List<RaftPeer> members) throws IOException {
        server.groupManagement(GroupManagementRequest.newAdd(
                client, server.getId(), nextCall(), RaftGroup.valueOf(Peers.GROUP, members), true));
        folder.syncNewLog();
        RaftServer.Division made = server.getDivision(Peers.GROUP);
        own = made;
        return made;
    }
}
