package dev.ebb.consensus.ratis;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServer;
import org.jspecify.annotations.Nullable;

/** This node's part of the group, which Ratis calls a division. A node that has yet to join has none. */
final class Division {
    private final ClientId client = ClientId.randomId();
    private final AtomicLong calls = new AtomicLong();
    private final RaftServer server;
    private final Runnable beforeFounding;
    private volatile RaftServer.@Nullable Division own;

    Division(RaftServer server, Runnable beforeFounding) {
        this.server = server;
        this.beforeFounding = beforeFounding;
    }

    /** Takes up what the folder held. One that has not come as far as knowing any member holds nothing, and is dropped. */
    void recover() throws IOException {
        if (!server.getGroupIds().iterator().hasNext()) {
            return;
        }
        RaftServer.Division found = server.getDivision(Peers.GROUP);
        if (found.getRaftConf().getAllPeers().isEmpty() && found.getRaftLog().getLastEntryTermIndex() == null) {
            server.groupManagement(
                    GroupManagementRequest.newRemove(client, server.getId(), nextCall(), Peers.GROUP, true, false));
        } else {
            own = found;
        }
    }

    RaftServer.@Nullable Division get() {
        return own;
    }

    ClientId client() {
        return client;
    }

    long nextCall() {
        return calls.incrementAndGet();
    }

    List<RaftPeer> members() {
        RaftServer.Division division = own;
        return division == null ? List.of() : List.copyOf(division.getRaftConf().getCurrentPeers());
    }

    boolean isMember() {
        return members().stream().anyMatch(member -> member.getId().equals(server.getId()));
    }

    RaftServer.Division create(List<RaftPeer> members) throws IOException {
        if (!members.isEmpty()) {
            beforeFounding.run();
        }
        server.groupManagement(GroupManagementRequest.newAdd(
                client, server.getId(), nextCall(), RaftGroup.valueOf(Peers.GROUP, members), true));
        RaftServer.Division made = server.getDivision(Peers.GROUP);
        own = made;
        return made;
    }
}
