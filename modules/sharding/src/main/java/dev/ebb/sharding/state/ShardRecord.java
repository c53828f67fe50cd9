package dev.ebb.sharding.state;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.LineReader;
import dev.ebb.sharding.map.Move;
import dev.ebb.sharding.map.ShardMap;
import org.jspecify.annotations.Nullable;

/**
 * All that a shard's log says about the shard. It is small, so each change states the whole of it anew.
 *
 * @param revision rises at every change
 * @param slots those that it owns
 * @param epoch the number of the last move that brought it slots. Of two claims to a slot, the higher epoch is the later.
 * @param move the latest in which it has had a part. One is enough: the map plans a move only when the one before it
 *     has been aborted, or has committed on both sides.
 * @param highestToken the highest fencing token of any shard that has sent it slots
 */
public record ShardRecord(
        long revision,
        String id,
        SlotSet slots,
        long epoch,
        @Nullable Move move,
        MovePhase phase,
        long highestToken,
        ShardMap map)
        implements Line.Part {
    private static final long FORMAT = 1;

    /** A shard's first record in a cluster. */
    public static ShardRecord first(@Nullable ShardRecord earlier, String id, ShardMap map) {
        long revision = earlier == null ? 1 : earlier.revision + 1;
        return new ShardRecord(revision, id, map.slotsOf(id), 0, null, MovePhase.PLANNED, 0, map);
    }

    public static ShardRecord read(LineReader line) {
        if (line.number() != FORMAT) {
            throw new IllegalArgumentException("its format is of a later release");
        }
        return new ShardRecord(
                line.number(),
                line.text(),
                line.slots(),
                line.number(),
                line.optional(Move::read),
                line.constant(MovePhase.class),
                line.number(),
                ShardMap.read(line));
    }

    @Override
    public void writeTo(Line line) {
        line.add(FORMAT).add(revision).add(id).add(slots).add(epoch);
        line.addOptional(move).add(phase).add(highestToken).add(map);
    }

    public boolean keepsMap() {
        return map.keeper().id().equals(id);
    }

    /** Whether a move is under way, as far as this shard knows. Its copy of the map may lag behind its own part. */
    public boolean knowsOfMove() {
        return map.move() != null || isAheadOf(map);
    }

    /** Whether it has had a part in a move that this map has not yet planned. */
    public boolean isAheadOf(ShardMap other) {
        return move != null && move.number() > other.epoch();
    }

    /** The slots whose keys are arriving. */
    public SlotSet incoming() {
        return move != null && phase.isIncoming() ? move.slots() : SlotSet.NONE;
    }

    /**
     * This shard's phase in a move. One that a later move has followed counts as aborted. If it was not, its target
     * has committed OWNED, and whoever still asks is a deposed leader, which can commit nothing.
     */
    public MovePhase phaseIn(Move asked) {
        if (move == null || move.number() < asked.number()) {
            return MovePhase.PLANNED;
        }
        return move.equals(asked) ? phase : MovePhase.ABORTED;
    }

    /** The slots of which it has every key: its own, and those that have arrived and await the source's release. */
    public SlotSet completeSlots() {
        return phase == MovePhase.READY ? slots.with(incoming()) : slots;
    }

    public ShardRecord withSlots(SlotSet owned) {
        return new ShardRecord(revision + 1, id, owned, epoch, move, phase, highestToken, map);
    }

    /** Enters a phase, and gives up or takes on the move's slots if the phase means that. */
    public ShardRecord entering(MovePhase next, Move in) {
        SlotSet owned = switch (next) {
            case RELEASED -> slots.without(in.slots());
            case OWNED -> slots.with(in.slots());
            default -> slots;
        };
        long newEpoch = next == MovePhase.OWNED ? in.number() : epoch;
        return new ShardRecord(revision + 1, id, owned, newEpoch, in, next, highestToken, map);
    }

    public ShardRecord withHighestToken(long token) {
        return new ShardRecord(revision, id, slots, epoch, move, phase, Math.max(highestToken, token), map);
    }

    /**
     * The record with a newer copy of the map. If that map already includes this shard's last gain of slots, the shard
     * also gives up any slot that the map gives to another. That happens only to a shard that was restored from a
     * backup older than a move, and it keeps a slot from having two owners.
     */
    public ShardRecord withMap(ShardMap later) {
        SlotSet owned = later.lastMove() >= epoch ? slots.within(later.slotsOf(id)) : slots;
        return new ShardRecord(revision + 1, id, owned, epoch, move, phase, highestToken, later);
    }
}
