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

import dev.ebb.base.stats.Statistics;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.Dispatcher;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Executor;
import dev.ebb.commands.Session;
import dev.ebb.commands.Transaction;
import dev.ebb.commands.declaration.Keys;
import java.util.List;
import java.util.Locale;

/** Running several commands as one. The {@link Dispatcher} queues them, and admits EXEC as their sum. */
public final class TransactionCommands {
    private final Dispatcher dispatcher;
    private final Executor executor;
    private final WatchedKeys watchedKeys;

    public TransactionCommands(Dispatcher dispatcher, Executor executor, Statistics statistics) {
        this.dispatcher = dispatcher;
        this.executor = executor;
        watchedKeys = new WatchedKeys(executor, statistics);
        dispatcher.onExecRefused(this::end);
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
        call.session().attach(new Transaction());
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
                run(call.session(), transaction.steps());
            }
        } finally {
            end(call.session());
        }
    }

    private void run(Session session, List<Transaction.Step> steps) {
        session.replies().array(steps.size());
        for (Transaction.Step step : steps) {
            // The client's rights may have changed since the command was queued.
            String refusal = dispatcher.admissionRefusal(session, step.command(), step.request());
            if (refusal == null) {
                executor.run(session, step.command(), step.request());
            } else {
                executor.reject(session, step.command(), refusal);
            }
        }
    }

    private void discard(Call call) {
        openTransaction(call);
        end(call.session());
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

    private void end(Session session) {
        session.detach(Transaction.class);
        watchedKeys.unwatch(session);
    }

    private static Transaction openTransaction(Call call) {
        Transaction transaction = call.session().state(Transaction.class);
        if (transaction == null) {
            throw Errors.of(call.command().name().toUpperCase(Locale.ROOT) + " without MULTI");
        }
        return transaction;
    }
}
