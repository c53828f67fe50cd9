package dev.ebb.sharding.protocol;

import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Suspension;
import dev.ebb.keyspace.store.KeyRecord;
import dev.ebb.sharding.context.ShardContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The subcommands of CLUSTER that relate keys to slots.
 *
 * <p>The index is not ordered by slot, so finding a slot's keys takes a scan of all keys. That runs in slices, while only
 * its own client waits.
 */
final class SlotCommands implements Chore {
    private static final int KEYS_PER_STEP = 256;

    private record Waiting(Search search, Suspension client) {}

    private final Deque<Waiting> waiting = new ArrayDeque<>();
    private final ShardContext context;

    SlotCommands(ShardContext context) {
        this.context = context;
    }

    List<Command.Declaration> all() {
        return List.of(
                Command.of("CLUSTER|KEYSLOT key")
                        .summary("Returns the slot of a key.")
                        .flags(LOADING, STALE, UNGATED)
                        .handler(call -> call.reply().integer(HashSlots.of(call.word(2)))),
                Command.of("CLUSTER|COUNTKEYSINSLOT slot")
                        .summary("Counts the keys that this node has in a slot.")
                        .flags(STALE)
                        .handler(call -> call.reply().integer(sizeOf(slot(call, "Invalid slot")))),
                Command.of("CLUSTER|GETKEYSINSLOT slot count")
                        .summary("Returns some of the keys that this node has in a slot. It may have to scan all keys.")
                        .flags(STALE)
                        .handler(this::getKeys));
    }

    /** The searches take turns, one in each slice. */
    @Override
    public long run() {
        Waiting next = waiting.poll();
        if (next == null) {
            return IDLE;
        }
        if (next.search.advance()) {
            next.client.resume(reply -> reply.bulks(next.search.found));
        } else {
            waiting.add(next);
        }
        return AT_ONCE;
    }

    private void getKeys(Call call) {
        String error = "Invalid slot or number of keys";
        long count = call.integer(3);
        Search search = new Search(slot(call, error), count);
        if (count < 0) {
            throw Errors.of(error);
        }
        while (!search.advance()) {
            if (call.maySuspend()) {
                Waiting entry = new Waiting(search, call.suspend());
                waiting.add(entry);
                entry.client.onEnd(() -> waiting.remove(entry));
                return;
            }
        }
        call.reply().bulks(search.found);
    }

    private static int slot(Call call, String error) {
        long slot = call.integer(2);
        if (slot < 0 || slot >= HashSlots.COUNT) {
            throw Errors.of(error);
        }
        return (int) slot;
    }

    /** Keys that are still arriving, or that have moved away, are not this shard's to show. */
    private long sizeOf(int slot) {
        return context.keyspace().slots().hidden().contains(slot)
                ? 0
                : context.table().sizeOfSlot(slot);
    }

    private final class Search {
        private final Set<Slice> found = new LinkedHashSet<>();
        private final KeyRecord record = new KeyRecord(context.keyspace().memory());
        private final int slot;
        private final long limit;
        private long cursor;

        Search(int slot, long count) {
            this.slot = slot;
            limit = Math.min(count, sizeOf(slot));
        }

        /** Works for one slice, and returns whether the search is over. */
        boolean advance() {
            if (limit <= 0 || sizeOf(slot) == 0) {
                found.clear();
                return true;
            }
            Budget budget = context.keyspace().clock().slice();
            do {
                cursor = context.table().scan(cursor, KEYS_PER_STEP, this::visit);
                if (cursor == 0 || found.size() >= limit) {
                    return true;
                }
            } while (!budget.isSpent());
            return false;
        }

        private void visit(long ref) {
            Slice key = record.bind(ref).key();
            if (found.size() < limit && HashSlots.of(key) == slot) {
                found.add(key.copy());
            }
        }
    }
}
