package dev.ebb.sharding.moves;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.buffers.ChunkPool;
import dev.ebb.base.buffers.Purpose;
import dev.ebb.base.bytes.MemoryExhaustedException;
import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.TokenNotes;
import dev.ebb.keyspace.effects.EffectSink;
import dev.ebb.resp.Request;
import dev.ebb.resp.RequestReader;
import dev.ebb.resp.RespWriter;
import dev.ebb.sharding.routing.RequestSlots;
import org.jspecify.annotations.Nullable;

/**
 * Picks the effects on the moving slots out of the shard's stream. It goes by effects and not by requests, since one
 * script may write to several slots. MULTI and EXEC are dropped: the target shows nothing until it has everything.
 */
final class SlotTap implements EffectSink {
    private final Request effect = new Request();
    private final CommandTable table;
    private final SlotSet slots;
    private final RequestReader reader;
    private final RespWriter picked;
    private @Nullable String problem;

    SlotTap(CommandTable table, SlotSet slots, ChunkPool buffers, ByteChain output) {
        this.table = table;
        this.slots = slots;
        reader = new RequestReader(new ByteChain(buffers, Purpose.EFFECTS));
        picked = new RespWriter(output);
    }

    /** Why the output lacks an effect, or null. */
    @Nullable
    String problem() {
        return problem;
    }

    /** It must not throw, as the log's own copy of the stream is handed over in the same step. */
    @Override
    public void accept(Slice piece) {
        if (problem != null) {
            return;
        }
        try {
            reader.input().append(piece);
            while (reader.next(effect)) {
                if (isWanted()) {
                    effect.writeTo(picked);
                }
                reader.consume(effect);
            }
            reader.discardConsumed();
            if (!picked.isWhole()) {
                throw new MemoryExhaustedException("an effect does not fit");
            }
        } catch (MemoryExhaustedException | OutOfMemoryError e) {
            problem = "the source has no memory for the writes that are to be sent";
        }
    }

    void close() {
        reader.clear();
    }

    private boolean isWanted() {
        Command command = requireNonNull(table.findInStream(effect));
        int slot = RequestSlots.of(command, effect);
        if (slot == RequestSlots.NONE) {
            Slice lock = TokenNotes.keyOf(effect);
            return lock != null && isMoving(lock);
        }
        if (slot != RequestSlots.SEVERAL) {
            return slots.contains(slot);
        }
        // Only a purge or an import names several slots in one effect, and this shard owns none of those.
        if (command.keysIn(effect).anyMatch(this::isMoving)) {
            problem = "an effect of " + command.name() + " has keys in several slots";
        }
        return false;
    }

    private boolean isMoving(Slice key) {
        return slots.contains(HashSlots.of(key));
    }
}
