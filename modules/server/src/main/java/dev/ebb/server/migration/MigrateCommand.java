package dev.ebb.server.migration;

import static dev.ebb.commands.declaration.Flag.DANGEROUS;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.DELETE;
import static dev.ebb.commands.declaration.KeyUse.RW;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.rdb.codec.DumpPayloads;
import java.util.List;

/** Moving keys to another server. It holds the server's thread throughout, which is what makes it atomic. */
public final class MigrateCommand {
    private static final long DEFAULT_TIMEOUT_MS = 1000;

    private final DumpPayloads payloads = new DumpPayloads();
    private final IdleTargets idle;

    public MigrateCommand(IdleTargets idle) {
        this.idle = idle;
    }

    public List<Command.Declaration> all() {
        return List.of(Command.of(
                        "MIGRATE host port key destination-db timeout [COPY] [REPLACE] [AUTH password | AUTH2 username password] [KEYS key [key ...]]")
                .summary("Moves or copies keys to another server, while all other clients wait.")
                .flags(WRITE, DANGEROUS)
                .keys(Keys.found(MigrateOptions::keysIn, RW, ACCESS, DELETE))
                .handler(this::migrate));
    }

    private void migrate(Call call) {
        MigrateOptions options = new MigrateOptions(call);
        long timeoutMs = call.integer(5);
        long database = call.integer(4);
        List<Slice> keys = call.command()
                .keysIn(call.request())
                .distinct()
                .filter(key -> call.database().find(key) != null)
                .toList();
        if (keys.isEmpty()) {
            call.reply().status("NOKEY");
            return;
        }
        // Repeating the request itself would send the keys again.
        call.noEffect();
        new Migration(call, options, payloads)
                .run(keys, database, timeoutMs > 0 ? timeoutMs : DEFAULT_TIMEOUT_MS, idle);
    }
}
