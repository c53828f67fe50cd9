package dev.ebb.server.plugin;

import static dev.ebb.commands.declaration.Flag.ADMIN;
import static dev.ebb.commands.declaration.Flag.ALLOW_BUSY;
import static dev.ebb.commands.declaration.Flag.BLOCKING;
import static dev.ebb.commands.declaration.Flag.DANGEROUS;
import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.NO_MULTI;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.declaration.Group;
import java.util.List;
import java.util.function.Consumer;

/**
 * Redis's commands whose meaning depends on the {@link Durability}. Each durability adds them with handlers of its own.
 * They are declared once, so that their syntax and their ACL categories are the same on every node.
 */
public enum DurabilityCommand {
    ROLE,
    FAILOVER,
    WAIT,
    WAITAOF,
    REPLICAOF,
    SLAVEOF,
    REPLCONF,
    PSYNC,
    SYNC,
    BGREWRITEAOF,
    DEBUG_RELOAD,
    DEBUG_LOADAOF;

    public void addTo(CommandTable table, Consumer<Call> handler) {
        add(table, declaration().handler(handler));
    }

    public void addTo(CommandTable table, Command.FlagRule rule, Consumer<Call> handler) {
        add(table, declaration().flagRule(rule).handler(handler));
    }

    private void add(CommandTable table, Command.Declaration declaration) {
        table.add(this == WAIT || this == WAITAOF ? Group.GENERIC : Group.SERVER, List.of(declaration));
    }

    private Command.Declaration declaration() {
        return switch (this) {
            case ROLE ->
                Command.of("ROLE")
                        .summary("Returns this server's role and offset, and its replicas or its primary.")
                        .flags(NOSCRIPT, LOADING, STALE, FAST, DANGEROUS, UNGATED);
            case FAILOVER ->
                Command.of("FAILOVER [TO host port [FORCE]] [ABORT] [TIMEOUT milliseconds]")
                        .summary("Changes places with a replica, once that has every write.")
                        .flags(ADMIN, NOSCRIPT, STALE);
            case WAIT ->
                Command.of("WAIT numreplicas timeout")
                        .summary(
                                "Waits until so many replicas have this connection's writes, and returns how many have.")
                        .flags(BLOCKING);
            case WAITAOF ->
                Command.of("WAITAOF numlocal numreplicas timeout")
                        .summary(
                                "Waits until this connection's writes are synced to the AOF here and on so many replicas.")
                        .flags(BLOCKING);
            case REPLICAOF ->
                Command.of("REPLICAOF <host port | NO ONE>")
                        .summary("Makes this server a replica of another, or with NO ONE a primary.")
                        .flags(ADMIN, NOSCRIPT, STALE);
            case SLAVEOF ->
                Command.of("SLAVEOF <host port | NO ONE>")
                        .summary("An older name for REPLICAOF.")
                        .flags(ADMIN, NOSCRIPT, STALE);
            case REPLCONF ->
                Command.of("REPLCONF [option value ...]")
                        .summary("Tells a primary about the replica on this connection.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE, ALLOW_BUSY, UNGATED);
            case PSYNC ->
                Command.of("PSYNC replicationid offset [FAILOVER]")
                        .atLeast(3)
                        .summary("Asks for the stream from an offset on, or else for a snapshot and then the stream.")
                        .flags(ADMIN, NOSCRIPT, NO_MULTI);
            case SYNC ->
                Command.of("SYNC")
                        .summary("Asks for a snapshot and then the stream.")
                        .flags(ADMIN, NOSCRIPT, NO_MULTI);
            case BGREWRITEAOF ->
                Command.of("BGREWRITEAOF")
                        .summary("Starts rewriting the AOF, after any snapshot that is running.")
                        .flags(ADMIN, NOSCRIPT);
            case DEBUG_RELOAD ->
                Command.of("DEBUG|RELOAD [NOSAVE] [NOFLUSH] [MERGE]")
                        .summary("Saves the RDB file, empties every database, and loads the file.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE, NO_MULTI);
            case DEBUG_LOADAOF ->
                Command.of("DEBUG|LOADAOF")
                        .summary("Syncs the AOF, empties every database, and loads the AOF.")
                        .flags(ADMIN, NOSCRIPT, LOADING, STALE, NO_MULTI);
        };
    }
}
