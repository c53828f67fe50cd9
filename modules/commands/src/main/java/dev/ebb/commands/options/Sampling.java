package dev.ebb.commands.options;

import dev.ebb.commands.Call;
import dev.ebb.commands.Errors;
import dev.ebb.keyspace.collections.Sampled;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The count of SRANDMEMBER and its kin: so many different members or, if it is negative, so many with repeats. */
public final class Sampling {
    /** A small collection can be asked for any number of repeats, and the whole reply is held in memory. */
    private static final long MAX_REPEATS = 1 << 24;

    private Sampling() {}

    /** Replies with an array of members, each of which the writer writes as so many of its elements. */
    public static <M> void reply(
            Call call, @Nullable Sampled<M> collection, long count, int elementsEach, Consumer<M> writer) {
        if (collection == null || count >= 0) {
            Collection<M> drawn = collection == null
                    ? List.of()
                    : collection.distinctSample(count, call.keyspace().random());
            call.reply().array((long) drawn.size() * elementsEach);
            drawn.forEach(writer);
            return;
        }
        if (-count > MAX_REPEATS) {
            throw Errors.of("value is out of range");
        }
        call.reply().array(-count * elementsEach);
        for (long i = 0; i < -count && call.reply().isWhole(); i++) {
            writer.accept(collection.random());
        }
    }
}
