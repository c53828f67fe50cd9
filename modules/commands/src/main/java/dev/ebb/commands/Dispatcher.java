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
    private final Postponements postponements;

    public Dispatcher(
            CommandTable table, Admission admission, Executor executor, Wakeups wakeups, Postponements postponements) {
        this.table = table;
        this.admission = admission;
        this.executor = executor;
        this.wakeups = wakeups;
        this.postponements = postponements;
    }

    /** Comes before each run of requests. */
    public void beginBatch() {
        executor.tick();
        admission.refresh();
    }

    /** Returns false if the request has to wait. It is to be offered again when the session's peer is woken. */
    public boolean dispatch(Session session, @Nullable Command command, Request request) {
        if (command == null) {
            refuse(session, null, new Verdict.Refuse(table.describeUnknown(request)));
            return true;
        }
        if (admission.isCleared(session, command, request)) {
            run(session, command, request);
            return true;
        }
        return admitAndDispatch(session, command, request);
    }

    private boolean admitAndDispatch(Session session, Command command, Request request) {
        Transaction transaction = session.state(Transaction.class);
        boolean queues = transaction != null && !command.has(Flag.UNQUEUED);
        Verdict verdict = admission.admit(
                queues ? Origin.QUEUING : Origin.CLIENT,
                session,
                command,
                request,
                transaction != null && isExec(command) ? transaction : null);
        if (verdict instanceof Verdict.WaitUntil event) {
            postponements.add(session, event);
            return false;
        }
        postponements.remove(session);
        if (verdict instanceof Verdict.Refuse refusal) {
            refuse(session, command, refusal);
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
            refuse(session, command, new Verdict.Refuse(Errors.memoryExhausted().reply()));
            return;
        }
        long replyStart = session.replies().size();
        session.replies().status("QUEUED");
        session.finishReply(replyStart);
    }

    private void refuse(Session session, @Nullable Command command, Verdict.Refuse refusal) {
        String error = refusal.error();
        if (command != null && isExec(command)) {
            session.endTransaction();
            String cause = error.startsWith("ERR ") ? error.substring("ERR ".length()) : error;
            executor.reject(
                    session,
                    command,
                    refusal.isAboutRoute() ? error : "EXECABORT Transaction discarded because of: " + cause);
        } else {
            executor.reject(session, command, error);
        }
        session.states().forEach(SessionState::commandRefused);
    }

    private static boolean isExec(Command command) {
        return command.name().equals("exec");
    }
}
