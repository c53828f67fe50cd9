package dev.ebb.commands.admin;

import static dev.ebb.commands.declaration.Flag.ADMIN;
import static dev.ebb.commands.declaration.Flag.DANGEROUS;
import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.NO_MULTI;
import static dev.ebb.commands.declaration.Flag.STALE;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Suspension;
import dev.ebb.rdb.RdbStore;
import dev.ebb.rdb.Snapshots;
import dev.ebb.resp.RespWriter;
import java.util.List;

/** Writing the RDB file. Other clients are served throughout, during SAVE too. */
public final class SaveCommands {
    public static final String SAVE_FAILED =
            "MISCONF Redis is configured to save RDB snapshots, but it's currently unable to persist to disk."
                    + " Writes are refused until a save succeeds (stop-writes-on-bgsave-error). The log has the cause.";

    private static final String IN_PROGRESS = "Background save already in progress";

    private final RdbStore rdb;
    private final Snapshots snapshots;

    public SaveCommands(RdbStore rdb, Snapshots snapshots) {
        this.rdb = rdb;
        this.snapshots = snapshots;
    }

    public List<Command.Declaration> all() {
        return List.of(
                Command.of("SAVE")
                        .summary("Writes the RDB file, and replies when it is on disk.")
                        .flags(ADMIN, NOSCRIPT, NO_MULTI)
                        .handler(this::save),
                Command.of("BGSAVE [SCHEDULE]")
                        .summary("Starts writing the RDB file, after any snapshot that is running.")
                        .flags(ADMIN, NOSCRIPT)
                        .handler(this::bgsave),
                Command.of("LASTSAVE")
                        .summary("Returns when the RDB file was last written.")
                        .flags(LOADING, STALE, FAST, DANGEROUS)
                        .handler(call -> call.reply().integer(rdb.lastSaveMs() / 1000)));
    }

    private void save(Call call) {
        if (rdb.isSaving()) {
            throw Errors.of(IN_PROGRESS);
        }
        Suspension saving = call.suspend();
        rdb.save(failure ->
                saving.resume(failure == null ? RespWriter::ok : reply -> reply.error("ERR cannot save: " + failure)));
        call.afterwards(snapshots::startNext);
    }

    private void bgsave(Call call) {
        if (call.size() > 2 || (call.size() == 2 && !call.is(1, "schedule"))) {
            throw Errors.syntax();
        }
        if (rdb.isSaving()) {
            throw Errors.of(IN_PROGRESS);
        }
        call.reply()
                .status(
                        snapshots.isBusy() || !call.maySuspend()
                                ? "Background saving scheduled"
                                : "Background saving started");
        rdb.save(failure -> {});
        call.afterwards(snapshots::startNext);
    }
}
