package dev.ebb.commands.keys;

import static dev.ebb.commands.declaration.Flag.DANGEROUS;
import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.WRITE;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Suspension;
import dev.ebb.rdb.Loader;
import dev.ebb.rdb.RdbStore;
import dev.ebb.resp.RespWriter;
import java.util.List;

/** Whole databases. A flush takes effect at once and frees its memory in slices, whether SYNC or ASYNC is asked for. */
public final class DatabaseCommands {
    private final RdbStore rdb;
    private final Loader loader;

    public DatabaseCommands(RdbStore rdb, Loader loader) {
        this.rdb = rdb;
        this.loader = loader;
    }

    public List<Command.Declaration> all() {
        return List.of(
                Command.of("DBSIZE")
                        .summary("Counts the keys that are stored, expired or not.")
                        .flags(READONLY, FAST)
                        .handler(call -> call.reply().integer(call.database().visibleSize())),
                Command.of("FLUSHDB [ASYNC | SYNC]")
                        .summary("Deletes every key of this database.")
                        .flags(WRITE, DANGEROUS)
                        .handler(DatabaseCommands::flushdb),
                Command.of("FLUSHALL [ASYNC | SYNC]")
                        .summary("Deletes every key of every database, and saves that if `save` has rules.")
                        .flags(WRITE, DANGEROUS)
                        .handler(this::flushall),
                Command.of("SWAPDB index1 index2")
                        .summary("Exchanges the keys of two databases.")
                        .flags(WRITE, FAST, DANGEROUS)
                        .handler(DatabaseCommands::swapdb));
    }

    private static void flushdb(Call call) {
        checkFlushMode(call);
        call.keyspace().flush(call.database());
        call.reply().ok();
    }

    private void flushall(Call call) {
        checkFlushMode(call);
        call.keyspace().flushAll();
        if (!rdb.savesByItself() || loader.isLoading()) {
            call.reply().ok();
        } else if (call.maySuspend()) {
            // Otherwise a crash just after the reply would bring the keys back.
            Suspension saving = call.suspend();
            rdb.saveAfresh(failure -> saving.resume(RespWriter::ok));
        } else {
            rdb.saveAfresh(failure -> {});
            call.reply().ok();
        }
    }

    private static void swapdb(Call call) {
        long first = call.integer(1, Integer.MIN_VALUE, Integer.MAX_VALUE, "invalid first DB index");
        long second = call.integer(2, Integer.MIN_VALUE, Integer.MAX_VALUE, "invalid second DB index");
        call.keyspace().swap(call.database(first), call.database(second));
        call.reply().ok();
    }

    private static void checkFlushMode(Call call) {
        if (call.size() > 2 || (call.size() == 2 && !call.is(1, "async") && !call.is(1, "sync"))) {
            throw Errors.syntax();
        }
    }
}
