package dev.ebb.commands.transactions;

import static dev.ebb.commands.declaration.Flag.ALLOW_BUSY;
import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.SKIP_SLOWLOG;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;
import static dev.ebb.commands.declaration.Flag.UNQUEUED;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static java.util.Objects.requireNonNull;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.stats.Statistics;
import dev.ebb.commands.Admission;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Executor;
import dev.ebb.commands.Origin;
import dev.ebb.commands.Session;
import dev.ebb.commands.Transaction;
import dev.ebb.commands.Verdict;
import dev.ebb.commands.declaration.Keys;
import java.util.List;
import java.util.Locale;

/** Running several commands as one. They are queued on admission, and EXEC is admitted as their sum. */
public final class TransactionCommands {
    private final CommandTable table;
    private final Admission admission;
    private final Executor executor;
    private final WatchedKeys watchedKeys;

    public TransactionCommands(CommandTable table, Admission admission, Executor executor, Statistics statistics) {
        this.table = table;
        this.admission = admission;
        this.executor = executor;
        watchedKeys = new WatchedKeys(executor, statistics);
    }

    public List<Command.Declaration> all() {
        return List.of(
                Command.of("MULTI")
                        .summary("Starts a transaction: the commands that follow are queued until EXEC.")
                        .flags(NOSCRIPT, LOADING, STALE, FAST, ALLOW_BUSY, UNGATED, UNQUEUED)
                        .handler(TransactionCommands::multi),
                Command.of("EXEC")
                        .summary("Runs the queued commands as one, unless a watched key has changed.")
                        .flags(NOSCRIPT, LOADING, STALE, SKIP_SLOWLOG, UNQUEUED)
                        .handler(this::exec),
                Command.of("DISCARD")
                        .summary("Drops the queued commands, and stops watching keys.")
                        .flags(NOSCRIPT, LOADING, STALE, FAST, ALLOW_BUSY, UNGATED, UNQUEUED)
                        .handler(this::discard),
                Command.of("WATCH key [key ...]")
                        .summary("Makes the next EXEC do nothing if any of the keys changes or expires first.")
                        .flags(NOSCRIPT, LOADING, STALE, FAST, ALLOW_BUSY, UNGATED, UNQUEUED)
                        .keys(Keys.from(1, RO))
                        .handler(this::watch),
                Command.of("UNWATCH")
                        .summary("Stops watching keys.")
                        .flags(NOSCRIPT, LOADING, STALE, FAST, ALLOW_BUSY, UNGATED)
                        .handler(this::unwatch));
    }

    private static void multi(Call call) {
        if (call.session().state(Transaction.class) != null) {
            throw Errors.of("MULTI calls can not be nested");
        }
        call.session().attach(new Transaction(new ByteChain(call.keyspace().buffers(), Purpose.REQUESTS)));
        call.reply().ok();
    }

    private void exec(Call call) {
        Transaction transaction = openTransaction(call);
        call.noEffect();
        try {
            if (transaction.isDoomed()) {
                throw new CommandException("EXECABORT Transaction discarded because of previous errors.");
            }
            if (watchedKeys.isDisturbed(call.session())) {
                call.reply().nilArray();
            } else {
                watchedKeys.unwatch(call.session());
                // A shortage now refuses all of it. Later it would refuse only the last commands.
                call.keyspace().effects().reserve(transaction.effectBytes());
                run(call.session(), transaction);
            }
        } finally {
            call.session().endTransaction();
        }
    }

    private void run(Session session, Transaction transaction) {
        session.replies().array(transaction.size());
        transaction.run(request -> {
            Command command = requireNonNull(table.find(request));
            Verdict verdict = admission.admit(Origin.TRANSACTION, session, command, request);
            if (verdict instanceof Verdict.Refuse refusal) {
                executor.reject(session, command, refusal.error());
            } else {
                executor.run(session, command, request);
                if (command.keys().isEmpty()) {
                    // After a REPLICAOF, for example, a later script of this transaction meets other restrictions.
                    admission.refresh();
                }
            }
        });
    }

    private void discard(Call call) {
        openTransaction(call);
        call.session().endTransaction();
        call.reply().ok();
    }

    private void watch(Call call) {
        if (call.session().state(Transaction.class) != null) {
            throw Errors.of("WATCH inside MULTI is not allowed");
        }
        call.wordsFrom(1).forEach(key -> watchedKeys.watch(call.session(), key));
        call.reply().ok();
    }

    private void unwatch(Call call) {
        watchedKeys.unwatch(call.session());
        call.reply().ok();
    }

    private static Transaction openTransaction(Call call) {
        Transaction transaction = call.session().state(Transaction.class);
        if (transaction == null) {
            throw Errors.of(call.command().name().toUpperCase(Locale.ROOT) + " without MULTI");
        }
        return transaction;
    }
}
