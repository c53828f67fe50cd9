package dev.ebb.sharding.state;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.consensus.log.LoggedState;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.effects.EffectStream;
import dev.ebb.rdb.RdbLoad;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.LineReader;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * This node's {@link ShardRecord}. It changes by an effect, {@code SHARDS RECORD text}, so it has its place among the
 * writes, and FLUSHALL leaves it alone. Until a group joins a cluster it has none.
 *
 * <p>A leader's memory runs ahead of its commit, and a follower that rebuilds its data replays the past. So there are two
 * records. The <em>current</em> one belongs to the keys in memory. The <em>settled</em> one is the latest that is known to
 * have committed, and only it is shown to clients and to other shards.
 */
public final class ShardState implements LoggedState {
    public static final String HEADER_FIELD = "ebb-shard";

    /** Is in the header of a snapshot whose record is still that of the backup. */
    private static final String RESTORED_FIELD = "ebb-shard-restored";

    private final Keyspace keyspace;
    private @Nullable ShardRecord current;
    private @Nullable ShardRecord settled;
    private SlotSet held = SlotSet.NONE;
    private SlotSet throttled = SlotSet.NONE;

    /** The revision of the record in the backup from which the group was founded, or 0. */
    private long restoredRevision;

    public ShardState(Keyspace keyspace) {
        this.keyspace = keyspace;
    }

    public @Nullable ShardRecord current() {
        return current;
    }

    public @Nullable ShardRecord settled() {
        return settled;
    }

    /** Whether its group was founded from a backup, and has yet to commit which of the backup's slots are still its own. */
    public boolean isRestored() {
        return settled != null && settled.revision() == restoredRevision;
    }

    /**
     * The slots that a source is about to release, or all while the shard {@link #isRestored}. No command runs on them, and
     * their keys are frozen.
     */
    public SlotSet held() {
        return isRestored() ? SlotSet.ALL : held;
    }

    public void hold(SlotSet slots) {
        held = slots;
        restrictKeys();
    }

    /** The slots whose writers wait, so that the target of their move can catch up. */
    public SlotSet throttled() {
        return throttled;
    }

    public void throttle(SlotSet slots) {
        throttled = slots;
    }

    /** Marks the current record as committed. The caller must know that all of this node's data has committed. */
    public void settleCurrent() {
        if (current != null && isRestored()) {
            settle(current);
        }
        settled = current;
    }

    public Command.Declaration replayCommand() {
        return Command.of("SHARDS|RECORD text")
                .summary("States which slots a shard owns. Only its log has this command, and no client may send it.")
                .flags(Flag.ADMIN, Flag.NOSCRIPT, Flag.NO_MULTI)
                .handler(call -> {
                    if (!keyspace.rules().isApplying()) {
                        throw Errors.of("only a shard's log has SHARDS RECORD");
                    }
                    try {
                        replay(call.text(2));
                    } catch (IOException e) {
                        throw Errors.of(String.valueOf(e.getMessage()));
                    }
                    call.reply().ok();
                });
    }

    @Override
    public void clear() {
        current = null;
        restoredRevision = 0;
        restrictKeys();
    }

    @Override
    public void writeTo(Map<String, String> header) {
        if (current != null) {
            header.put(HEADER_FIELD, Line.of(current).toString());
            header.put(RdbLoad.OWNED_SLOTS_FIELD, current.slots().toString());
            if (current.revision() == restoredRevision) {
                header.put(RESTORED_FIELD, "1");
            }
        }
    }

    @Override
    public void readFrom(Map<String, String> header) throws IOException {
        String text = header.get(HEADER_FIELD);
        if (text != null) {
            replay(text);
        }
        if (header.containsKey(RESTORED_FIELD)) {
            noteFounding();
        }
    }

    @Override
    public void noteFounding() {
        restoredRevision = current == null ? 0 : current.revision();
        restrictKeys();
    }

    /**
     * On the leader, makes this the current record, and writes it to the effect stream. If there is no memory for the
     * effect, nothing has changed.
     */
    void log(ShardRecord next) {
        String text = Line.of(next).toString();
        EffectStream effects = keyspace.effects();
        // The limit on buffers is for clients' writes, and a move must be able to end whatever those hold.
        effects.beginReplayedUnit();
        try {
            effects.add(0).word("SHARDS").word("RECORD").word(text);
        } finally {
            effects.endUnit();
        }
        put(next);
    }

    void settle(ShardRecord committed) {
        if (settled == null || committed.revision() > settled.revision()) {
            boolean wasRestored = isRestored();
            settled = committed;
            if (wasRestored) {
                restrictKeys();
            }
        }
    }

    private void replay(String text) throws IOException {
        ShardRecord committed;
        try {
            committed = ShardRecord.read(new LineReader(text));
        } catch (IllegalArgumentException e) {
            throw new IOException("the shard's record cannot be read: " + e.getMessage(), e);
        }
        put(committed);
        settle(committed);
    }

    private void put(ShardRecord next) {
        current = next;
        keyspace.fencingTokens().raiseTo(next.highestToken());
        restrictKeys();
    }

    private void restrictKeys() {
        if (current == null) {
            keyspace.slots().restrict(SlotSet.NONE, SlotSet.NONE, held);
        } else {
            keyspace.slots().restrict(SlotSet.ALL.without(current.slots()), current.incoming(), held());
        }
    }
}
