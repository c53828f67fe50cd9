package dev.ebb.sharding.parts;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.commands.declaration.KeyUse;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.StringBatch;
import dev.ebb.keyspace.effects.DecodedStrings;
import dev.ebb.keyspace.types.StringValue;

/**
 * {@code SHARDS STRINGS} stores short strings that are arriving from another shard. A deadline is -1 for none. Most keys
 * are such strings, and in a batch their cache misses overlap, as when a snapshot is loaded.
 *
 * <p>No replay is refused for {@code maxmemory}, but DENYOOM also reserves memory before the first key is stored. A batch
 * that stops partway has all its keys restated, which takes more buffers than were set aside for its effect, and the
 * server stops if it cannot get them.
 */
public final class StringsCommand {
    static final int FIRST_KEY = 2;
    static final int WORDS_PER_KEY = 3;

    private record Arguments(Call call) implements DecodedStrings {
        @Override
        public int size() {
            return (call.size() - FIRST_KEY) / WORDS_PER_KEY;
        }

        @Override
        public Slice key(int index) {
            return call.word(FIRST_KEY + index * WORDS_PER_KEY);
        }

        @Override
        public Slice value(int index) {
            return call.word(FIRST_KEY + index * WORDS_PER_KEY + 1);
        }

        @Override
        public long deadlineMs(int index) {
            return call.integer(FIRST_KEY + index * WORDS_PER_KEY + 2);
        }
    }

    private StringsCommand() {}

    public static Command.Declaration declaration(Keyspace keyspace) {
        StringBatch batch = keyspace.newStringBatch();
        return Command.of("SHARDS|STRINGS key value deadline [key value deadline ...]")
                .summary(
                        "Stores strings that are moving here. Only a shard's log has this command, and no client may send it.")
                .flags(Flag.WRITE, Flag.DENYOOM, Flag.ADMIN, Flag.NOSCRIPT, Flag.NO_MULTI)
                .keys(Keys.range(FIRST_KEY, -1, WORDS_PER_KEY, KeyUse.OW, KeyUse.INSERT))
                .handler(call -> store(call, batch));
    }

    private static void store(Call call, StringBatch batch) {
        if (!call.keyspace().rules().isApplying()) {
            throw Errors.of("only a shard's log has SHARDS STRINGS");
        }
        Arguments strings = new Arguments(call);
        Database database = call.database();
        batch.addAll(
                database,
                strings,
                Long.MIN_VALUE,
                index -> database.put(
                        strings.key(index),
                        StringValue.TYPE,
                        strings.value(index),
                        strings.deadlineMs(index),
                        KeyEvent.QUIET));
        call.reply().ok();
    }
}
