package dev.ebb.consensus.backup;

import dev.ebb.rdb.SaveGuard;
import dev.ebb.rdb.WithheldException;
import dev.ebb.server.clients.ReplyGate;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets a snapshot out only if all that it holds has committed.
 *
 * <p>A snapshot shows the keyspace as a reply does, so it waits at the same gate: it takes a ticket at its cut, and is
 * published once a reply with that ticket could leave. On a follower the gate is open, since a follower applies only
 * what has committed.
 *
 * @param hasData whether this member leads, or holds the group's data and nothing that may be undone
 */
record CommitGuard(ReplyGate gate, BooleanSupplier hasData) implements SaveGuard {
    @Override
    public @Nullable String obstacle() {
        return hasData.getAsBoolean() ? null : "this node has yet to catch up with its consensus group";
    }

    @Override
    public Clearance atCut() throws WithheldException {
        String obstacle = obstacle();
        if (obstacle != null) {
            throw new WithheldException(obstacle);
        }
        ReplyGate.Rule rule = gate.rule();
        long ticket = rule.ticket();
        return () -> {
            if (rule.safeTicket() >= ticket) {
                return true;
            }
            if (!gate.rule().equals(rule)) {
                throw new WithheldException("this node lost the lead before the snapshot's writes had committed");
            }
            return false;
        };
    }
}
