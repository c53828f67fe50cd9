package dev.ebb.commands;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.commands.declaration.Group;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestQueue;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The commands that have been queued since MULTI, in pooled chunks. It stays attached to its session while EXEC runs
 * them. Its owner must {@link #release()} it, which a session does for its states.
 *
 * <p>The requests that it yields are views of those chunks, and each is good only until the next.
 */
public final class Transaction implements SessionState, Iterable<Request> {
    private final RequestQueue requests;
    private long encodedBytes;
    private long writeBytes;
    private long effectSlackBytes;
    private boolean hasScript;
    private boolean doomed;
    private boolean running;

    public Transaction(ByteChain storage) {
        requests = new RequestQueue(storage);
    }

    @Override
    public Iterator<Request> iterator() {
        return requests.iterator();
    }

    /** Hands over each request in turn, and then releases them all. */
    public void run(Consumer<Request> runner) {
        running = true;
        try {
            requests.forEach(runner);
        } finally {
            running = false;
            release();
        }
    }

    public int size() {
        return requests.size();
    }

    public boolean hasScript() {
        return hasScript;
    }

    /** The length of its requests, which counts towards {@code client-query-buffer-limit}. */
    public long encodedBytes() {
        return encodedBytes;
    }

    /** The room that its writes need in the effect stream, if each enters it as it came. */
    public long effectBytes() {
        return writeBytes + effectSlackBytes;
    }

    /** The memory of its chunks. */
    public long heldBytes() {
        return requests.heldBytes();
    }

    /** Whether a command was refused instead of queued, so that none may run. */
    public boolean isDoomed() {
        return doomed;
    }

    @Override
    public void commandRefused() {
        doomed = true;
        release();
    }

    /**
     * Frees the queued requests, unless EXEC is running them. One of them may close its own client, and the rest still
     * run, so their chunks have to stay until the end.
     */
    @Override
    public void release() {
        if (!running) {
            requests.clear();
            encodedBytes = 0;
        }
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
        fields.put("multi-mem", Long.toString(heldBytes()));
    }

    /**
     * Returns false, and dooms the transaction, if there is no memory for the request.
     *
     * @param command null for one that this server lacks, which only the replayer queues
     */
    boolean queue(@Nullable Command command, Request request) {
        if (doomed) {
            return true;
        }
        try {
            requests.add(request);
        } catch (MemoryExhaustedException e) {
            commandRefused();
            return false;
        }
        encodedBytes += request.maxEncodedBytes();
        if (command != null && command.has(Flag.WRITE)) {
            writeBytes += request.maxEncodedBytes();
            effectSlackBytes = Math.max(effectSlackBytes, Executor.effectSlackBytes(request));
        }
        hasScript |= command != null && command.group() == Group.SCRIPTING;
        return true;
    }
}
