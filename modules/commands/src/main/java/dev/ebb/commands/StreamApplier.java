package dev.ebb.commands;

import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.effects.EffectApplier;
import dev.ebb.resp.Request;
import dev.ebb.resp.RespWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Repeats history through the ordinary handlers, with none of the checks that clients meet. */
public final class StreamApplier implements EffectApplier {
    private final CommandTable table;
    private final Dispatcher dispatcher;
    private final Executor executor;
    private final Keyspace keyspace;
    private final Session session;
    private @Nullable List<Request> transaction;

    public StreamApplier(CommandTable table, Dispatcher dispatcher, Executor executor) {
        this.table = table;
        this.dispatcher = dispatcher;
        this.executor = executor;
        keyspace = executor.keyspace();
        session = executor.newSession();
    }

    @Override
    public @Nullable String apply(Request request) {
        if (request.size() == 0) {
            return null;
        }
        if (request.get(0).is("multi")) {
            transaction = new ArrayList<>();
            return null;
        }
        if (transaction == null) {
            return request.get(0).is("exec") ? "ERR EXEC without MULTI" : applyUnit(List.of(request));
        }
        if (!request.get(0).is("exec")) {
            transaction.add(request.copy());
            return null;
        }
        List<Request> whole = transaction;
        transaction = null;
        return applyUnit(whole);
    }

    @Override
    public void beginBatch() {
        executor.tick();
    }

    @Override
    public boolean shouldWait(Request request) {
        Command command = keyspace.isGuarded() && request.size() > 0 ? table.find(request) : null;
        return command != null
                && command.accepts(request.size())
                && dispatcher.waitsForSnapshot(session, command, request);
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

    private @Nullable String applyUnit(List<Request> requests) {
        boolean wasApplying = keyspace.rules().isApplying();
        String firstError = null;

        keyspace.rules().setApplying(true);
        keyspace.effects().beginUnit();
        try {
            for (Request request : requests) {
                String error = run(request);
                // The caller goes on after other errors, so none may hide a shortage of memory.
                if (firstError == null || Errors.MEMORY_EXHAUSTED.equals(error)) {
                    firstError = error;
                }
            }
        } finally {
            keyspace.effects().endUnit();
            keyspace.rules().setApplying(wasApplying);
        }
        executor.finishUnit();
        return firstError;
    }

    private @Nullable String run(Request request) {
        Command command = table.find(request);
        if (command == null) {
            return table.describeUnknown(request);
        }
        if (!command.accepts(request.size())) {
            return Errors.wrongArity(command).reply();
        }
        RespWriter reply = session.replies();
        reply.clear();
        executor.run(session, command, request);
        return reply.isEmpty() || reply.array()[0] != '-'
                ? null
                : reply.view().toString().substring(1).strip();
    }
}
