package dev.ebb.commands;

import dev.ebb.base.bytes.Slice;
import dev.ebb.resp.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The commands that a client has queued since MULTI. It stays attached while EXEC runs them. */
public final class Transaction implements SessionState {
    /** What the heap spends on a kept word besides its bytes. */
    private static final int WORD_OVERHEAD_BYTES = 64;

    /** One queued command, with its own copy of the words. */
    public record Step(Command command, Request request) {}

    private final List<Step> steps = new ArrayList<>();
    private long bytes;
    private boolean doomed;

    public List<Step> steps() {
        return Collections.unmodifiableList(steps);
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
    public String flags() {
        return "x";
    }

    @Override
    public void describe(Map<String, String> fields) {
        fields.put("multi", Integer.toString(steps.size()));
        fields.put("multi-mem", Long.toString(bytes));
    }

    void queue(Command command, Request request) {
        if (doomed) {
            return;
        }
        steps.add(new Step(command, request.copy()));
        for (Slice word : request.from(0)) {
            bytes += WORD_OVERHEAD_BYTES + word.length();
        }
    }
}
