package dev.ebb.server.replication;

import dev.ebb.commands.Call;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.replication.Failover;
import dev.ebb.replication.Replication;
import dev.ebb.replication.link.Address;
import dev.ebb.replication.primary.Replica;
import dev.ebb.resp.Request;
import dev.ebb.resp.RespWriter;
import dev.ebb.server.plugin.DurabilityCommand;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Showing and changing whether this server is a primary or a replica. */
final class RoleCommands {
    private final Replication replication;
    private final Failover failover;
    private final Runnable onDemotion;

    RoleCommands(Replication replication, Failover failover, Runnable onDemotion) {
        this.failover = failover;
        this.replication = replication;
        this.onDemotion = onDemotion;
    }

    void addTo(CommandTable table) {
        DurabilityCommand.REPLICAOF.addTo(table, this::replicaofFlags, this::replicaof);
        DurabilityCommand.SLAVEOF.addTo(table, this::replicaofFlags, this::replicaof);
        DurabilityCommand.ROLE.addTo(table, this::role);
    }

    /**
     * Allows REPLICAOF during the load of a snapshot that is still arriving. The download can stall for any length of
     * time, and REPLICAOF is how an operator ends it.
     */
    private Set<Flag> replicaofFlags(Set<Flag> declared, Request request) {
        if (!replication.isLoadingEarly()) {
            return declared;
        }
        Set<Flag> flags = EnumSet.copyOf(declared);
        flags.add(Flag.LOADING);
        return flags;
    }

    private void replicaof(Call call) {
        // Dropping half-loaded data changes the keyspace, but neither the AOF nor a replica has ever had that data.
        call.noEffect();
        if (failover.isUnderWay()) {
            throw Errors.of("REPLICAOF not allowed while failing over.");
        }
        if (call.is(1, "no") && call.is(2, "one")) {
            replication.promote();
            call.reply().ok();
            return;
        }
        int port = (int) call.integer(2, 0, Address.MAX_PORT, "Invalid master port");
        if (!Address.isHost(call.text(1))) {
            throw Errors.of("Invalid master host");
        }
        Address primary = new Address(call.text(1), port);
        if (primary.equals(replication.primary()) && !replication.trustPrimary()) {
            call.reply().status("OK Already connected to specified master");
            return;
        }
        replication.follow(primary);
        onDemotion.run();
        call.reply().ok();
    }

    private void role(Call call) {
        Address primary = replication.primary();
        if (primary == null) {
            describePrimary(call.reply());
        } else {
            describeReplica(call.reply(), primary);
        }
    }

    private void describePrimary(RespWriter reply) {
        List<Replica> online =
                replication.replicas().all().stream().filter(Replica::isOnline).toList();
        reply.array(3);
        reply.bulk("master");
        reply.integer(replication.offset());
        reply.array(online.size());
        for (Replica replica : online) {
            reply.array(3);
            reply.bulk(replica.capabilities().host());
            reply.bulk(replica.capabilities().port());
            reply.bulk(replica.ackedOffset());
        }
    }

    private void describeReplica(RespWriter reply, Address primary) {
        reply.array(5);
        reply.bulk("slave");
        reply.bulk(primary.host());
        reply.integer(primary.port());
        reply.bulk(replication.linkState().word());
        reply.integer(replication.isCutOff() ? -1 : replication.offset());
    }
}
