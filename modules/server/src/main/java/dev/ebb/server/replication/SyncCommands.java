package dev.ebb.server.replication;

import dev.ebb.commands.Call;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import dev.ebb.replication.Failover;
import dev.ebb.replication.Replication;
import dev.ebb.replication.history.StreamPosition;
import dev.ebb.replication.primary.ReplicaCapabilities;
import dev.ebb.server.clients.Connection;
import dev.ebb.server.plugin.DurabilityCommand;
import org.jspecify.annotations.Nullable;

/** The commands by which a connection becomes a replica. */
final class SyncCommands {
    private final Introductions introductions = new Introductions();
    private final Replication replication;
    private final Failover failover;
    private final Runnable onAcknowledgement;
    private final int linkRoomBytes;

    SyncCommands(Replication replication, Failover failover, Runnable onAcknowledgement, int linkRoomBytes) {
        this.linkRoomBytes = linkRoomBytes;
        this.failover = failover;
        this.replication = replication;
        this.onAcknowledgement = onAcknowledgement;
    }

    void addTo(CommandTable table) {
        DurabilityCommand.REPLCONF.addTo(table, this::replconf);
        DurabilityCommand.PSYNC.addTo(table, this::psync);
        DurabilityCommand.SYNC.addTo(table, this::sync);
    }

    private void replconf(Call call) {
        if (call.size() == 3 && call.is(1, "ebb-origin")) {
            call.reply().status("ORIGIN " + replication.origin());
        } else {
            introductions.replconf(call);
        }
    }

    private void psync(Call call) {
        StreamPosition wanted = StreamPosition.before(call.text(1), call.integer(2));
        ReplicaCapabilities capabilities = introductions.capabilitiesOf(call.session());
        if (call.is(3, "failover")) {
            String refusal = failover.takeOverFrom(wanted);
            if (refusal != null) {
                throw Errors.of(refusal);
            }
            if (replication.replicas().extensionGuard().refusalOf(capabilities, wanted) != null) {
                acceptAndHangUp(call);
                return;
            }
        }
        // A refusal has the code NOMASTERLINK. After any other, a Redis replica falls back to SYNC, and would then
        // follow without ever acknowledging.
        ReplicaConnection link = divert(call, capabilities, wanted, "NOMASTERLINK");
        call.afterwards(() -> link.serve(replication.replicas().psync(link, capabilities, wanted)));
    }

    /**
     * Accepts PSYNC FAILOVER from a former primary that cannot be this server's replica, such as a Redis 8.8 whose
     * streams have extensions, and then closes the link. An error would make it abort its failover and stay a primary,
     * so there would be two. It is told the reason when it reconnects.
     */
    private void acceptAndHangUp(Call call) {
        call.reply().status("FULLRESYNC " + replication.id() + " " + replication.offset());
        call.session().peer().closeAfterReplies();
    }

    private void sync(Call call) {
        ReplicaCapabilities capabilities = introductions.capabilitiesOf(call.session());
        ReplicaConnection link = divert(call, capabilities, null, "ERR");
        call.afterwards(() -> link.serve(replication.replicas().sync(link, capabilities)));
    }

    /** @param refusalCode begins the error for a copy that cannot hold what it would be sent */
    private ReplicaConnection divert(
            Call call, ReplicaCapabilities capabilities, @Nullable StreamPosition wanted, String refusalCode) {
        if (failover.isUnderWay()) {
            throw new CommandException("NOMASTERLINK Can't SYNC while failing over");
        }
        if (replication.isCutOff()) {
            throw new CommandException("NOMASTERLINK Can't SYNC while not connected with my master");
        }
        if (!(call.session().peer() instanceof Connection connection) || connection.hasUnsentReplies()) {
            throw Errors.of("SYNC and PSYNC are invalid with pending output");
        }
        String refusal = replication.replicas().extensionGuard().refusalOf(capabilities, wanted);
        if (refusal != null) {
            throw new CommandException(refusalCode + " Can't SYNC: " + refusal);
        }
        return new ReplicaConnection(connection, linkRoomBytes, onAcknowledgement);
    }
}
