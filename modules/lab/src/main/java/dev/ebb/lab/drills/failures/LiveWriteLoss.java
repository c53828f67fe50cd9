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
import dev.ebb.lab.rig.Actor;
import dev.ebb.lab.rig.KeyedActor;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@link Writers} on an existing deployment, with one set in each slot.
 *
 * <p>A failover loses the end of a set, while eviction takes all of it. So each set gets a first member before the
 * clients start, and only if that is gone can a loss be due to eviction.
 */
public final class LiveWriteLoss implements LiveLoad {
    private static final String FIRST_MEMBER = "first";

    private final VariantContext context;
    private final int replicas;
    private @Nullable Writers writers;
    private boolean hasLostWholeSet;

    private LiveWriteLoss(VariantContext context, int replicas) {
        this.context = context;
        this.replicas = replicas;
    }

    public static List<LiveVariant> variants() {
        return List.of(
                new LiveVariant(
                        "plain",
                        "clients count a write as done when the primary has answered",
                        LiveVariant.Place.PRIMARIES,
                        context -> new LiveWriteLoss(context, 0)),
                new LiveVariant(
                        "wait",
                        "clients follow each write with WAIT",
                        LiveVariant.Place.PRIMARIES,
                        context -> new LiveWriteLoss(context, context.settings().waitedReplicas())));
    }

    @Override
    public void prepare() throws IOException {
        for (TestSlot slot : context.slots()) {
            String key = context.keepAlive(slot, setIn(slot));
            context.housekeeper(slot).call("SADD", key, FIRST_MEMBER);
            context.housekeeper(slot).call("SMISMEMBER", key, FIRST_MEMBER);
            context.requireReplicas(slot, replicas);
        }
    }

    @Override
    public void start() {
        List<KeyedActor> clients = new ArrayList<>();
        for (TestSlot slot : context.slots()) {
            for (int i = 0; i < context.clientsPerSlot(1); i++) {
                clients.add(new KeyedActor(context.clientOfPrimary(slot), setIn(slot)));
            }
        }
        writers = new Writers(clients, context.settings().seed(), replicas);
    }

    @Override
    public void stop() {
        requireNonNull(writers).close();
    }

    @Override
    public boolean needsReadBack() {
        return true;
    }

    @Override
    public void readBack() throws IOException {
        for (TestSlot slot : context.slots()) {
            String key = setIn(slot);
            context.readBack(slot, key, (reader, writes) -> lookUp(reader, key, writes));
        }
    }

    @Override
    public Findings judge(History history) {
        return new LostWrites().and(new WriteGaps()).judge(history);
    }

    @Override
    public boolean couldBeEviction() {
        return hasLostWholeSet;
    }

    private boolean lookUp(Actor reader, String key, List<Event> writes) {
        List<String> command = new ArrayList<>(List.of("SMISMEMBER", key, FIRST_MEMBER));
        writes.forEach(write -> command.add(Long.toString(write.value())));
        Actor.Answer answer = reader.ask(command.toArray(String[]::new));
        if (answer.isOk()) {
            List<Reply> isMember = answer.reply().items();
            hasLostWholeSet |= isMember.get(0).number() == 0;
            for (int i = 0; i < writes.size(); i++) {
                if (isMember.get(i + 1).number() == 1) {
                    reader.note(answer, Event.Kind.FOUND, key, writes.get(i).value());
                }
            }
        }
        return answer.isOk();
    }

    private String setIn(TestSlot slot) {
        return context.keyName(slot, "written");
    }
}
