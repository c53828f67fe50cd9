package dev.ebb.sharding.map;

import dev.ebb.base.slots.SlotSet;
import java.util.List;

/**
 * What an operator has asked for: which slots are to end up where. It is in the map, so it goes on whoever dies, and
 * takes as many {@linkplain Move moves} as it needs.
 *
 * @param number the epoch of the map that took it on
 * @param leaving the id of a shard to take out of the map at the end, or nothing
 * @param problem why its latest move was aborted, or nothing
 */
public record Job(long number, List<Transfer> transfers, String leaving, State state, String problem)
        implements Line.Part {
    public enum State {
        RUNNING,
        DONE,
        CANCELLED,
        FAILED
    }

    /** Slots that are to go to the shard with this id, from whichever shards have them. */
    public record Transfer(SlotSet slots, String target) implements Line.Part {
        static Transfer read(LineReader line) {
            return new Transfer(line.slots(), line.text());
        }

        @Override
        public void writeTo(Line line) {
            line.add(slots).add(target);
        }
    }

    public static Job read(LineReader line) {
        return new Job(line.number(), line.list(Transfer::read), line.text(), line.constant(State.class), line.text());
    }

    @Override
    public void writeTo(Line line) {
        line.add(number).addAll(transfers).add(leaving).add(state).add(problem);
    }

    public boolean isRunning() {
        return state == State.RUNNING;
    }

    public int slotCount() {
        return transfers.stream().mapToInt(transfer -> transfer.slots.size()).sum();
    }

    public Job in(State newState, String newProblem) {
        return new Job(number, transfers, leaving, newState, newProblem);
    }
}
