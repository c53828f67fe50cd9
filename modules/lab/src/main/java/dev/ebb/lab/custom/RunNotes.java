package dev.ebb.lab.custom;

import java.util.ArrayList;
import java.util.List;

/** What went other than planned in a run. */
final class RunNotes {
    private final List<String> doubts = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    /** Adds a phrase for something that could hide a violation. With one of these, the verdict cannot be "safe". */
    void doubt(String reason) {
        if (!doubts.contains(reason)) {
            doubts.add(reason);
        }
    }

    /** Adds a sentence that has no effect on the verdict. */
    void note(String sentence) {
        notes.add(sentence);
    }

    List<String> doubts() {
        return List.copyOf(doubts);
    }

    List<String> notes() {
        return List.copyOf(notes);
    }
}
