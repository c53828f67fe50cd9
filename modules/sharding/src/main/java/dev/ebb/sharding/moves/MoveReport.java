package dev.ebb.sharding.moves;

import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.LineReader;
import dev.ebb.sharding.state.MovePhase;

/**
 * One side's answer to any call about a move. It is given only once it has committed.
 *
 * @param problem why the move was aborted, or nothing
 * @param isFinal whether another attempt would meet the same problem
 */
public record MoveReport(MovePhase phase, String problem, boolean isFinal) implements Line.Part {
    static MoveReport of(MovePhase phase) {
        return new MoveReport(phase, "", false);
    }

    /** For a cause that passes, so that the move is tried again. */
    static MoveReport aborted(String problem) {
        return new MoveReport(MovePhase.ABORTED, problem, false);
    }

    static MoveReport failed(String problem) {
        return new MoveReport(MovePhase.ABORTED, problem, true);
    }

    public static MoveReport read(LineReader line) {
        return new MoveReport(line.constant(MovePhase.class), line.text(), line.flag());
    }

    @Override
    public void writeTo(Line line) {
        line.add(phase).add(problem).add(isFinal);
    }

    /** Whether a source that reports this has decided the move. */
    public boolean isOutcome() {
        return phase == MovePhase.RELEASED || phase == MovePhase.ABORTED;
    }
}
