package dev.ebb.sharding.backups;

import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.commands.declaration.Group;
import dev.ebb.consensus.log.LoggedState;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.server.offline.OfflineStore;
import dev.ebb.sharding.parts.PartCommand;
import dev.ebb.sharding.parts.StringsCommand;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.sharding.state.ShardState;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lets the file tools replay a shard's log. On the files of a group that is no shard, it changes nothing. */
public final class OfflineShard {
    private static final int KEYS_PER_SCAN = 1000;

    private final Keyspace keyspace;
    private final ShardState state;

    public OfflineShard(OfflineStore store) {
        keyspace = store.keyspace();
        state = new ShardState(keyspace);
        store.commands()
                .add(
                        Group.CLUSTER,
                        List.of(
                                state.replayCommand(),
                                PartCommand.declaration(),
                                StringsCommand.declaration(keyspace)));
    }

    public LoggedState state() {
        return state;
    }

    /** As far as the replay has got. */
    public @Nullable ShardRecord record() {
        return state.current();
    }

    /** Deletes all keys but those that the shard owns. */
    public void dropHiddenKeys() {
        keepOnly(ShardRecord::slots);
    }

    /**
     * Like {@link #dropHiddenKeys}, but keeps the slots of a move that has reached READY: their source may have
     * released them, and deleted its copy.
     */
    public void dropLeftovers() {
        keepOnly(ShardRecord::completeSlots);
    }

    private void keepOnly(Function<ShardRecord, SlotSet> choice) {
        ShardRecord record = record();
        if (record == null) {
            return;
        }
        SlotSet kept = choice.apply(record);
        Database database = keyspace.database(0);
        long cursor = 0;
        do {
            cursor = database.scan(
                    cursor,
                    KEYS_PER_SCAN,
                    key -> !kept.contains(HashSlots.of(key)),
                    value -> database.delete(value, KeyEvent.QUIET));
        } while (cursor != 0);
    }
}
