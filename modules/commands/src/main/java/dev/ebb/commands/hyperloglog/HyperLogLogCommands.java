package dev.ebb.commands.hyperloglog;

import static dev.ebb.commands.declaration.Flag.DENYOOM;
import static dev.ebb.commands.declaration.Flag.FAST;
import static dev.ebb.commands.declaration.Flag.MAY_REPLICATE;
import static dev.ebb.commands.declaration.Flag.READONLY;
import static dev.ebb.commands.declaration.Flag.WRITE;
import static dev.ebb.commands.declaration.KeyUse.ACCESS;
import static dev.ebb.commands.declaration.KeyUse.INSERT;
import static dev.ebb.commands.declaration.KeyUse.RO;
import static dev.ebb.commands.declaration.KeyUse.RW;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandException;
import dev.ebb.commands.declaration.Keys;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Scope;
import dev.ebb.keyspace.types.StringValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counting distinct elements in at most 12 KiB, with a standard error of 0.81%. */
public final class HyperLogLogCommands {
    private static final KeyEvent PFADD = new KeyEvent("pfadd", KeyEvent.Category.STRING);

    private final SketchEditor editor = new SketchEditor();
    private final Sparse sparse = new Sparse();
    private final Union union = new Union();

    public List<Command.Declaration> all() {
        return List.of(
                Command.of("PFADD key [element ...]")
                        .summary("Adds elements to a HyperLogLog, and tells whether that changed it.")
                        .flags(WRITE, DENYOOM, FAST)
                        .keys(Keys.at(1, RW, INSERT))
                        .handler(this::pfadd),
                Command.of("PFCOUNT key [key ...]")
                        .summary("Estimates how many distinct elements HyperLogLogs hold between them.")
                        .flags(READONLY, MAY_REPLICATE)
                        .keys(Keys.from(1, RW, ACCESS))
                        .handler(this::pfcount),
                Command.of("PFMERGE destkey [sourcekey ...]")
                        .summary("Adds the elements of other HyperLogLogs to one.")
                        .flags(WRITE, DENYOOM)
                        .keys(Keys.at(1, RW, ACCESS, INSERT), Keys.from(2, RO, ACCESS))
                        .handler(this::pfmerge));
    }

    private void pfadd(Call call) {
        StringValue existing = checked(call.edit(1, StringValue.TYPE, PFADD));
        StringValue sketch = beginEditing(call, existing);
        for (int i = 2; i < call.size(); i++) {
            long hash = ElementHash.of(call.word(i));
            editor.raise(sketch, Registers.indexOf(hash), Registers.rankOf(hash), maxSparseBytes(call));
        }
        boolean changed = editor.finish(sketch) || existing == null;
        if (changed) {
            Header.markStale(sketch);
        }
        call.reply().flag(changed);
    }

    private void pfcount(Call call) {
        if (call.size() > 2) {
            unite(call);
            call.reply().integer(union.estimate());
            return;
        }
        StringValue sketch = checked(call.find(1, StringValue.TYPE));
        long estimate = sketch == null ? 0 : Header.estimate(sketch.bytes());
        if (sketch != null && estimate < 0) {
            estimate = estimate(sketch.bytes());
            // Keeping it changes the string, which a replica's client must not do, nor any while writes are paused.
            if (call.keyspace().rules().mayChange()) {
                sketch.continueAs(KeyEvent.QUIET);
                Header.keepEstimate(sketch, estimate);
            }
        }
        call.reply().integer(estimate);
    }

    private void pfmerge(Call call) {
        boolean anyIsDense = unite(call);
        StringValue sketch = beginEditing(call, call.edit(1, StringValue.TYPE, PFADD));
        if (anyIsDense) {
            sketch.set(union.toDense(sketch.bytes()));
        } else {
            long maxBytes = maxSparseBytes(call);
            union.forEach((index, rank) -> editor.raise(sketch, index, rank, maxBytes));
            editor.finish(sketch);
        }
        Header.markStale(sketch);
        call.reply().ok();
    }

    /** Makes the union that of every key, and returns whether any of them is dense. */
    private boolean unite(Call call) {
        union.clear();
        boolean anyIsDense = false;
        for (int i = 1; i < call.size(); i++) {
            try (Scope scope = call.keyspace().openScope()) {
                StringValue sketch = checked(call.find(i, StringValue.TYPE));
                if (sketch != null) {
                    addToUnion(sketch.bytes());
                    anyIsDense |= Header.isDense(sketch.bytes());
                }
            }
        }
        return anyIsDense;
    }

    private long estimate(Slice sketch) {
        if (!Header.isDense(sketch)) {
            return sparse.load(sketch).estimate();
        }
        union.clear().addDense(sketch);
        return union.estimate();
    }

    private void addToUnion(Slice sketch) {
        if (Header.isDense(sketch)) {
            union.addDense(sketch);
        } else {
            sparse.load(sketch).mergeInto(union);
        }
    }

    private StringValue beginEditing(Call call, @Nullable StringValue existing) {
        StringValue sketch = existing != null
                ? existing
                : (StringValue) call.database()
                        .put(call.word(1), StringValue.TYPE, Sparse.empty(), Database.NO_DEADLINE, PFADD);
        editor.begin(sketch);
        return sketch;
    }

    private static long maxSparseBytes(Call call) {
        return call.keyspace().packing().sparseSketchBytes.get();
    }

    private static @Nullable StringValue checked(@Nullable StringValue value) {
        if (value != null && !Header.isValid(value.bytes())) {
            throw new CommandException("WRONGTYPE Key is not a valid HyperLogLog string value.");
        }
        return value;
    }
}
