package dev.ebb.commands;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.declaration.Group;
import dev.ebb.resp.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The commands that a client has queued since MULTI. It stays attached while EXEC runs them. */
public final class Transaction implements SessionState, Iterable<Request> {
    /** What the heap spends on a kept word besides its bytes. */
    private static final int WORD_OVERHEAD_BYTES = 64;

    private final List<Request> requests = new ArrayList<>();
    private long bytes;
    private boolean hasScript;
    private boolean doomed;

    @Override
    public Iterator<Request> iterator() {
        return Collections.unmodifiableList(requests).iterator();
    }

    public int size() {
        return requests.size();
    }

    public boolean hasScript() {
        return hasScript;
    }

    /** The memory that the queue takes, which counts towards its client's limit on input. */
    public long bytes() {
        return bytes;
    }

    /** Whether a command was refused instead of queued, so that none may run. */
    public boolean isDoomed() {
        return doomed;
    }

    @Override
    public void commandRefused() {
        doomed = true;
    }

    @Override
    public boolean endsWithTransaction() {
        return true;
    }

    @Override
    public String flags() {
        return "x";
    }

    @Override
    public void describe(Map<String, String> fields) {
        fields.put("multi", Integer.toString(requests.size()));
        fields.put("multi-mem", Long.toString(bytes));
    }

    /** @param command null for one that this server lacks, which only the replayer queues */
    void queue(@Nullable Command command, Request request) {
        if (doomed) {
            return;
        }
        hasScript |= command != null && command.group() == Group.SCRIPTING;
        requests.add(request.copy());
        for (Slice word : request.from(0)) {
            bytes += WORD_OVERHEAD_BYTES + word.length();
        }
    }
}
