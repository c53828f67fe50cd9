package dev.ebb.commands;

import dev.ebb.base.bytes.Numbers;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.effects.ReplayResult;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.resp.Request;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Repeats history through the ordinary handlers, with none of the checks that clients meet. */
public final class CommandReplayer implements Replayer {
    private final CommandTable table;
    private final Dispatcher dispatcher;
    private final Executor executor;
    private final Keyspace keyspace;
    private final Session session;
    private final ReplayFailures failures = new ReplayFailures();
    private @Nullable List<Request> transaction;

    public CommandReplayer(CommandTable table, Dispatcher dispatcher, Executor executor) {
        this.table = table;
        this.dispatcher = dispatcher;
        this.executor = executor;
        keyspace = executor.keyspace();
        session = executor.newSession();
    }

    @Override
    public ReplayResult apply(Request request) {
        if (request.size() == 0) {
            return transaction == null ? ReplayResult.APPLIED : ReplayResult.HELD;
        }
        if (request.get(0).is("multi")) {
            transaction = new ArrayList<>();
            return ReplayResult.HELD;
        }
        if (transaction == null) {
            return request.get(0).is("exec")
                    ? new ReplayResult.Failed("exec", "ERR EXEC without MULTI")
                    : applyUnit(List.of(request));
        }
        if (!request.get(0).is("exec")) {
            transaction.add(request.copy());
            return ReplayResult.HELD;
        }
        return applyUnit(transaction);
    }

    @Override
    public void beginBatch() {
        executor.tick();
    }

    @Override
    public boolean isInTransaction() {
        return transaction != null;
    }

    @Override
    public int database() {
        return session.database().index();
    }

    @Override
    public void reset(int database) {
        transaction = null;
        session.select(keyspace.database(database));
    }

    private boolean mustWait(List<Request> requests) {
        Database database = session.database();
        for (Request request : requests) {
            Command command = table.find(request);
            if (command == null || !command.accepts(request.size())) {
                continue;
            }
            if (dispatcher.waitsForSnapshot(database, command, request)) {
                return true;
            }
            long index = command.name().equals("select") ? Numbers.parseOrMin(request.get(1)) : -1;
            if (index >= 0 && index < keyspace.databaseCount()) {
                database = keyspace.database((int) index);
            }
        }
        return false;
    }

    private ReplayResult applyUnit(List<Request> requests) {
        if (keyspace.isGuarded() && mustWait(requests)) {
            return ReplayResult.MUST_WAIT;
        }
        transaction = null;
        boolean wasApplying = keyspace.rules().isApplying();

        keyspace.rules().setApplying(true);
        keyspace.effects().beginUnit();
        try {
            for (Request request : requests) {
                run(request);
            }
        } finally {
            keyspace.effects().endUnit();
            keyspace.rules().setApplying(wasApplying);
        }
        executor.finishUnit();
        return failures.take();
    }

    private void run(Request request) {
        Command command = table.find(request);
        if (command == null) {
            failures.addUnknownCommand(table, request);
        } else if (!command.accepts(request.size())) {
            failures.addWrongArity(command, request);
        } else {
            session.replies().clear();
            executor.run(session, command, request);
            CommandException error = executor.lastCall().failure();
            if (error != null) {
                failures.addError(executor.lastCall(), error);
            }
        }
    }
}
