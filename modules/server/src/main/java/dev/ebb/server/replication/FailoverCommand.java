package dev.ebb.server.replication;

import dev.ebb.commands.Call;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import dev.ebb.replication.Failover;
import dev.ebb.replication.Replication;
import dev.ebb.replication.link.Address;
import dev.ebb.replication.primary.Replica;
import dev.ebb.server.plugin.DurabilityCommand;
import java.util.List;

/** Starts and aborts a {@link Failover}. */
final class FailoverCommand {
    private final Replication replication;
    private final Failover failover;

    FailoverCommand(Replication replication, Failover failover) {
        this.replication = replication;
        this.failover = failover;
    }

    void addTo(CommandTable table) {
        DurabilityCommand.FAILOVER.addTo(table, this::failover);
    }

    private void failover(Call call) {
        if (call.size() == 2 && call.is(1, "abort")) {
            abort();
        } else {
            begin(call);
        }
        call.reply().ok();
    }

    private void abort() {
        if (!failover.isUnderWay()) {
            throw Errors.of("No failover in progress.");
        }
        failover.abort("a client aborted it");
    }

    private void begin(Call call) {
        String host = null;
        long port = 0;
        long timeoutMs = 0;
        boolean forced = false;
        int next = 1;
        while (next < call.size()) {
            if (call.is(next, "timeout") && next + 1 < call.size() && timeoutMs == 0) {
                timeoutMs = call.integer(next + 1);
                if (timeoutMs <= 0) {
                    throw Errors.of("FAILOVER timeout must be greater than 0");
                }
                next += 2;
            } else if (call.is(next, "to") && next + 2 < call.size() && host == null) {
                host = call.text(next + 1);
                port = call.integer(next + 2);
                next += 3;
            } else if (call.is(next, "force") && !forced) {
                forced = true;
                next++;
            } else {
                throw Errors.syntax();
            }
        }
        checkRole();
        if (forced && (timeoutMs == 0 || host == null)) {
            throw Errors.of("FAILOVER with force option requires both a timeout and target HOST and IP.");
        }
        failover.begin(new Failover.Plan(host == null ? null : onlineReplica(host, port), timeoutMs, forced));
    }

    private void checkRole() {
        if (failover.isUnderWay()) {
            throw Errors.of("FAILOVER already in progress.");
        }
        if (replication.primary() != null) {
            throw Errors.of("FAILOVER is not valid when server is a replica.");
        }
        if (replication.replicas().all().isEmpty()) {
            throw Errors.of("FAILOVER requires connected replicas.");
        }
        if (replication.replicas().all().stream().allMatch(Replica::hasSkippedCommands)) {
            throw Errors.of("FAILOVER requires a replica with complete data, but every replica has skipped commands.");
        }
    }

    private Address onlineReplica(String host, long port) {
        List<Replica> named = replication.replicas().all().stream()
                .filter(replica -> replica.capabilities().host().equalsIgnoreCase(host)
                        && replica.capabilities().port() == port)
                .toList();
        if (named.isEmpty()) {
            throw Errors.of("FAILOVER target HOST and PORT is not a replica.");
        }
        if (named.stream().anyMatch(Replica::hasSkippedCommands)) {
            throw Errors.of("FAILOVER target replica has skipped commands, so its data is incomplete.");
        }
        return named.stream()
                .filter(Replica::isOnline)
                .flatMap(replica -> replica.capabilities().address().stream())
                .findFirst()
                .orElseThrow(() -> Errors.of("FAILOVER target replica is not online."));
    }
}
