package dev.ebb.server.aof;

import dev.ebb.aof.Aof;
import dev.ebb.commands.Call;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import dev.ebb.rdb.Snapshots;
import dev.ebb.server.plugin.DurabilityCommand;

/** Rewriting the AOF on request. */
final class AofCommands {
    private final Aof aof;
    private final Snapshots snapshots;

    AofCommands(Aof aof, Snapshots snapshots) {
        this.aof = aof;
        this.snapshots = snapshots;
    }

    void addTo(CommandTable table) {
        DurabilityCommand.BGREWRITEAOF.addTo(table, this::bgrewriteaof);
    }

    private void bgrewriteaof(Call call) {
        if (aof.isRewriting()) {
            throw Errors.of("Background append only file rewriting already in progress");
        }
        aof.rewrite();
        boolean startsNow = aof.isRewriting() && call.maySuspend();
        call.reply().status("Background append only file rewriting " + (startsNow ? "started" : "scheduled"));
        call.afterwards(snapshots::startNext);
    }
}
