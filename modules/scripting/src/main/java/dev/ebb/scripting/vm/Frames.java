package dev.ebb.scripting.vm;

import java.util.ArrayList;
import java.util.List;

/** The running Lua functions. Each also takes room on the server thread's stack, so there can't be many. */
final class Frames {
    private static final int MAX_DEPTH = 1000;

    private final List<Frame> frames = new ArrayList<>();

    int depth() {
        return frames.size();
    }

    /** Level 1 is the innermost. */
    Frame at(int level) {
        return frames.get(frames.size() - level);
    }

    void push(Frame frame) {
        if (frames.size() == MAX_DEPTH) {
            throw ScriptError.of("stack overflow");
        }
        frames.add(frame);
    }

    void pop() {
        frames.remove(frames.size() - 1);
    }

    void clear() {
        frames.clear();
    }
}
