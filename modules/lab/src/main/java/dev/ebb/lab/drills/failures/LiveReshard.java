package dev.ebb.lab.drills.failures;

import static java.util.Objects.requireNonNull;

import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.Findings;
import dev.ebb.lab.history.History;
import dev.ebb.lab.history.LostWrites;
import dev.ebb.lab.history.WriteGaps;
import dev.ebb.lab.live.LiveLoad;
import dev.ebb.lab.live.LiveVariant;
import dev.ebb.lab.live.TestSlot;
import dev.ebb.lab.live.VariantContext;
import dev.ebb.lab.rig.KeyedActor;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@link SlotWriters} on an existing cluster. Each write is a new key, so that a move of its slot has keys to carry. */
public final class LiveReshard implements LiveLoad {
    private final VariantContext context;
    private @Nullable SlotWriters writers;

    private LiveReshard(VariantContext context) {
        this.context = context;
    }

    public static List<LiveVariant> variants() {
        return List.of(new LiveVariant(
                "plain",
                "clients set new keys in slots all over the cluster",
                LiveVariant.Place.MANY_SLOTS,
                LiveReshard::new));
    }

    @Override
    public void prepare() throws IOException {
        for (TestSlot slot : context.slots()) {
            context.housekeeper(slot).call("MGET", tagOf(slot));
        }
    }

    @Override
    public void start() {
        writers = new SlotWriters(
                context.slots().stream()
                        .map(slot -> new KeyedActor(context.clientOfPrimary(slot), tagOf(slot)))
                        .toList(),
                context.settings().seed(),
                context.settings().keyLifetime());
    }

    @Override
    public void stop() {
        requireNonNull(writers).close();
        History history = context.recorder().history();
        for (TestSlot slot : context.slots()) {
            history.of(Event.Kind.WRITE, tagOf(slot))
                    .forEach(write -> context.deleteAtEnd(slot, tagOf(slot) + write.value()));
        }
    }

    @Override
    public boolean needsReadBack() {
        return true;
    }

    @Override
    public void readBack() throws IOException {
        for (TestSlot slot : context.slots()) {
            context.readBack(slot, tagOf(slot), (reader, writes) -> SlotWriters.lookUp(reader, tagOf(slot), writes));
        }
    }

    @Override
    public Findings judge(History history) {
        return new LostWrites().and(new WriteGaps()).judge(history);
    }

    @Override
    public boolean couldBeEviction() {
        return true;
    }

    private String tagOf(TestSlot slot) {
        return context.keyName(slot, "");
    }
}
