package dev.ebb.sharding.commands;

import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.base.time.Budget;
import dev.ebb.base.time.Chore;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Suspension;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.Value;
import dev.ebb.resp.RespWriter;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.state.ShardRecord;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * SHARDS USAGE, by which {@code ebb shards} weighs the slots. Only keys are counted by slot as they change, so the bytes
 * take a scan. It runs in slices between other clients' commands, and replies after a second at most, with a cursor.
 */
public final class UsageScans implements Chore {
    private static final int KEYS_PER_STEP = 64;
    private static final long PAGE_MS = 1000;

    private final Deque<Scan> scans = new ArrayDeque<>();
    private final ShardContext context;

    public UsageScans(ShardContext context) {
        this.context = context;
    }

    public Command.Declaration declaration() {
        return Command.of("SHARDS|USAGE cursor")
                .summary(
                        "Scans for a second at most, and returns the next cursor and each slot's keys and bytes in that part.")
                .flags(Flag.ADMIN, Flag.NOSCRIPT, Flag.NO_MULTI, Flag.UNGATED)
                .handler(this::begin);
    }

    @Override
    public long run() {
        Scan scan = scans.peek();
        if (scan == null) {
            return IDLE;
        }
        scan.advance();
        return AT_ONCE;
    }

    private void begin(Call call) {
        long cursor = call.integer(2, 0, Long.MAX_VALUE, "invalid cursor");
        context.group().checkLeading();
        Scan scan = new Scan(call.suspend(), cursor);
        scans.add(scan);
        scan.client.onEnd(() -> scans.remove(scan));
        context.member().context().loop().execute(() -> {});
    }

    private final class Scan {
        private final Suspension client;
        private final long endMs = context.nowMs() + PAGE_MS;
        private long cursor;

        /** They are made at the scan's first turn, so that one which waits for it holds no memory. */
        private long[] keys = {};

        private long[] bytes = {};

        Scan(Suspension client, long cursor) {
            this.client = client;
            this.cursor = cursor;
        }

        void advance() {
            ShardRecord record = context.state().current();
            if (record == null || !context.group().isLeading()) {
                client.resume(reply ->
                        reply.error(record == null ? "ERR this group is in no cluster" : "ERR it has lost the lead"));
                return;
            }
            if (keys.length == 0) {
                keys = new long[HashSlots.COUNT];
                bytes = new long[HashSlots.COUNT];
            }
            Database database = context.keyspace().database(0);
            Budget budget = context.keyspace().clock().slice();
            do {
                cursor = database.scan(
                        cursor, KEYS_PER_STEP, key -> record.slots().contains(HashSlots.of(key)), this::count);
            } while (cursor != 0 && !budget.isSpent());
            if (cursor == 0 || context.nowMs() >= endMs) {
                client.resume(this::writeTo);
            }
        }

        private void count(Value value) {
            int slot = HashSlots.of(value.key());
            keys[slot]++;
            bytes[slot] += value.memoryBytes();
        }

        private void writeTo(RespWriter reply) {
            SlotSet used = SlotSet.matching(slot -> keys[slot] > 0);
            reply.array(2);
            reply.bulk(Long.toString(cursor));
            reply.array(used.size());
            used.stream().forEach(slot -> {
                reply.array(3);
                reply.integer(slot);
                reply.integer(keys[slot]);
                reply.integer(bytes[slot]);
            });
        }
    }
}
