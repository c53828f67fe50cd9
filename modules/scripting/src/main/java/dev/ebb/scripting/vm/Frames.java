package dev.ebb.scripting.vm;

import java.util.Arrays;

/** The running Lua functions. Each also takes room on the server thread's stack, so there can't be many. */
final class Frames {
    private static final int MAX_DEPTH = 1000;

    private Frame[] frames = {};
    private int depth;

    int depth() {
        return depth;
    }

    /** Level 1 is the innermost. */
    Frame at(int level) {
        return frames[depth - level];
    }

    Frame push(Closure called) {
        if (depth == frames.length) {
            grow();
        }
        Frame frame = frames[depth];
        frame.begin(called);
        depth++;
        return frame;
    }

    /** Ends the calls above a depth. There are several if the thread's stack overflowed while one was being ended. */
    void popTo(int remaining) {
        while (depth > remaining) {
            frames[depth - 1].end();
            depth--;
        }
    }

    private void grow() {
        if (depth == MAX_DEPTH) {
            throw ScriptError.of("stack overflow");
        }
        Frame[] more = Arrays.copyOf(frames, depth + 1);
        more[depth] = new Frame();
        frames = more;
    }
}
