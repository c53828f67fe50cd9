package dev.ebb.commands;

import dev.ebb.commands.declaration.Flag;
import dev.ebb.resp.Request;
import org.jspecify.annotations.Nullable;

/** Takes a client's request to {@link Admission}, and acts on the verdict: it runs, queues, refuses or leaves it. */
public final class Dispatcher {
    private final CommandTable table;
    private final Admission admission;
    private final Executor executor;
    private final Wakeups wakeups;

    public Dispatcher(CommandTable table, Admission admission, Executor executor, Wakeups wakeups) {
        this.table = table;
        this.admission = admission;
        this.executor = executor;
        this.wakeups = wakeups;
    }

    /** Comes before each run of requests. */
    public void beginBatch() {
        executor.tick();
        admission.refresh();
    }

    /** Returns false, having done nothing, if the request has to be offered again in a later turn. */
    public boolean dispatch(Session session, @Nullable Command command, Request request) {
        if (command == null) {
            refuse(session, null, table.describeUnknown(request));
            return true;
        }
        Transaction transaction = session.state(Transaction.class);
        boolean queues = transaction != null && !command.has(Flag.UNQUEUED);
        Verdict verdict = admission.admit(
                queues ? Origin.QUEUING : Origin.CLIENT,
                session,
                command,
                request,
                transaction != null && isExec(command) ? transaction : null);
        executor.suspensions().setPaused(session, verdict == Verdict.WaitUntil.PAUSE_ENDS);
        if (verdict instanceof Verdict.WaitUntil) {
            return false;
        }
        if (verdict instanceof Verdict.Refuse refusal) {
            refuse(session, command, refusal.error());
        } else if (transaction != null && queues) {
            queue(session, transaction, command, request);
        } else {
            run(session, command, request);
        }
        return true;
    }

    private void run(Session session, Command command, Request request) {
        executor.run(session, command, request);
        if (command.keys().isEmpty()) {
            admission.refresh();
        }
        wakeups.serveReady();
    }

    private void queue(Session session, Transaction transaction, Command command, Request request) {
        if (!transaction.queue(command, request)) {
            refuse(session, command, Errors.memoryExhausted().reply());
            return;
        }
        long replyStart = session.replies().size();
        session.replies().status("QUEUED");
        session.finishReply(replyStart);
    }

    private void refuse(Session session, @Nullable Command command, String error) {
        if (command != null && isExec(command)) {
            session.endTransaction();
            String cause = error.startsWith("ERR ") ? error.substring("ERR ".length()) : error;
            executor.reject(session, command, "EXECABORT Transaction discarded because of: " + cause);
        } else {
            executor.reject(session, command, error);
        }
        session.states().forEach(SessionState::commandRefused);
    }

    private static boolean isExec(Command command) {
        return command.name().equals("exec");
    }
}
