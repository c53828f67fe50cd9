package dev.ebb.server.migration;

import static dev.ebb.commands.declaration.Flag.DANGEROUS;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.DELETE;
import static dev.ebb.commands.declaration.KeyUse.RW;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.rdb.codec.DumpPayloads;
import dev.ebb.server.clients.ReplyGate;
import java.util.List;

/**
 * Moves keys to another server. It holds the server's thread throughout, which is what makes it atomic.
 *
 * <p>What it sends is a read that bypasses the {@link ReplyGate}, so it first waits until all earlier writes would pass.
 * Otherwise the target could keep a value that a crash, or a change of leader, then undoes here.
 */
public final class MigrateCommand {
    private static final long DEFAULT_TIMEOUT_MS = 1000;

    private final DumpPayloads payloads = new DumpPayloads();
    private final IdleTargets idle;
    private final ReplyGate gate;

    /** The keyspace's count of changes when the last MIGRATE ended. While it stands, every value is still safe. */
    private long changesWhenSafe = -1;

    public MigrateCommand(IdleTargets idle, ReplyGate gate) {
        this.idle = idle;
        this.gate = gate;
    }

    public List<Command.Declaration> all() {
        return List.of(Command.of(
                        "MIGRATE host port key destination-db timeout [COPY] [REPLACE] [AUTH password | AUTH2 username password] [KEYS key [key ...]]")
                .summary("Moves or copies keys to another server, while all other clients wait.")
                .flags(WRITE, DANGEROUS)
                .keys(Keys.between(MigrateOptions::firstKeyIn, MigrateOptions::lastKeyIn, RW, ACCESS, DELETE))
                .handler(this::migrate));
    }

    private void migrate(Call call) {
        MigrateOptions options = new MigrateOptions(call);
        long timeoutMs = call.integer(5) > 0 ? call.integer(5) : DEFAULT_TIMEOUT_MS;
        long database = call.integer(4);
        awaitSafety(call.keyspace(), timeoutMs);
        List<Slice> keys = call.command()
                .keysIn(call.request())
                .distinct()
                .filter(key -> call.database().find(key) != null)
                .toList();
        if (keys.isEmpty()) {
            call.reply().status("NOKEY");
        } else {
            // Repeating the request itself would send the keys again.
            call.noEffect();
            call.client().requireCommit();
            new Migration(call, options, payloads).run(keys, database, timeoutMs, idle);
        }
        changesWhenSafe = call.keyspace().changes();
    }

    private void awaitSafety(Keyspace keyspace, long timeoutMs) {
        ReplyGate.Rule rule = gate.rule();
        if (keyspace.effects().hasUnfinishedEffects() && rule.promisesDurability()) {
            // Half a transaction cannot be made durable. An earlier MIGRATE in it has only deleted, which does no harm.
            if (keyspace.changes() != changesWhenSafe) {
                throw Errors.of("MIGRATE cannot follow a change in the same transaction or script, since that change"
                        + " is not durable yet");
            }
        } else if (!rule.awaitSafety(timeoutMs)) {
            throw new CommandException("TRYAGAIN No key was sent, since earlier writes could not be made durable.");
        }
    }
}
