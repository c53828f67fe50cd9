package dev.ebb.server.aof;

import dev.ebb.aof.Aof;
import dev.ebb.commands.Restrictions;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.server.clients.Clients;
import dev.ebb.server.clients.ReplyGate;
import dev.ebb.server.engine.Engine;
import java.io.IOException;
import java.util.Optional;

/** Joins the AOF to a node's commands and clients. */
public final class AofWiring implements ReplyGate.Rule {
    private final EffectStream effects;
    private final Aof aof;
    private final Clients clients;
    private long safeOffset;

    public AofWiring(Aof aof, Engine engine, Clients clients) {
        this.aof = aof;
        this.clients = clients;
        new AofCommands(aof, engine.snapshots()).addTo(engine.table());
        engine.restrictions().add(Restrictions.Kind.DISK_FAILURE, () -> aof.failure() != null, this::refusal);
        effects = engine.keyspace().effects();
        clients.gate().follow(this);
    }

    /** A ticket is an offset in the effect stream. */
    @Override
    public long ticket() {
        return effects.offset();
    }

    @Override
    public long safeTicket() {
        return safeOffset;
    }

    /** Writes the AOF now. The time-out is ignored, because an fsync cannot be interrupted. */
    @Override
    public boolean awaitSafety(long timeoutMs) {
        return aof.writeNow();
    }

    @Override
    public boolean promisesDurability() {
        return aof.syncsEveryWrite();
    }

    @Override
    public void advanceDuringScript() {
        write();
    }

    /** Writes the turn's effects, and moves the gate. It comes before the turn's replies. */
    public void write() {
        if (!aof.write()) {
            clients.closeThoseAtGate();
        }
        safeOffset = aof.releasedOffset();
    }

    private String refusal() {
        return "MISCONF Errors writing to the AOF file: "
                + Optional.ofNullable(aof.failure())
                        .map(IOException::getMessage)
                        .orElse("see the log");
    }
}
