package dev.ebb.lab.drills.expiry;

import dev.ebb.lab.history.Event;
import dev.ebb.lab.history.ExpiredReads;
import dev.ebb.lab.history.Findings;
import dev.ebb.lab.history.History;
import dev.ebb.lab.history.InconclusiveException;
import dev.ebb.lab.live.LiveLoad;
import dev.ebb.lab.live.LiveVariant;
import dev.ebb.lab.live.TestSlot;
import dev.ebb.lab.live.VariantContext;
import dev.ebb.lab.rig.Actor;
import dev.ebb.lab.rig.ClientThreads;
import dev.ebb.lab.rig.Rig;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** {@link Readers} on an existing deployment. In each slot a writer keeps setting short-lived keys, and they read the newest. */
public final class LiveStaleRead implements LiveLoad {
    private static final Duration TTL = Duration.ofMillis(500);
    private static final int KEYS_PER_TTL = 5;

    /** So each key is watched for about five TTLs beyond its deadline. */
    private static final int WATCHED_KEYS = 30;

    private static final Duration WRITERS_STEP = Duration.ofMillis(10);

    /** So long that the least jitter adds more to it than a round trip takes. */
    private static final Duration TRIAL_TTL = Duration.ofHours(1);

    private static final int JITTER_TRIALS = 3;

    private final ClientThreads writers = new ClientThreads();
    private final List<Readers> readers = new ArrayList<>();
    private final VariantContext context;
    private final boolean readsReplicas;
    private final Duration ttl;

    private LiveStaleRead(VariantContext context, boolean readsReplicas) {
        this.context = context;
        this.readsReplicas = readsReplicas;
        ttl = context.settings().ttl().orElse(TTL);
    }

    public static List<LiveVariant> variants() {
        return List.of(
                new LiveVariant(
                        "replica",
                        "clients read short-lived keys from the replicas",
                        LiveVariant.Place.REPLICAS,
                        context -> new LiveStaleRead(context, true)),
                new LiveVariant(
                        "primary",
                        "clients read short-lived keys from the primary",
                        LiveVariant.Place.PRIMARIES,
                        context -> new LiveStaleRead(context, false)));
    }

    @Override
    public void prepare() throws IOException {
        for (TestSlot slot : context.slots()) {
            Actor primary = context.housekeeper(slot);
            for (int i = 0; i < JITTER_TRIALS; i++) {
                String key = context.deleteAtEnd(slot, context.keyName(slot, "jitter:" + i));
                primary.call("SET", key, "1", "PX", Long.toString(TRIAL_TTL.toMillis()));
                primary.call("GET", key);
                if (primary.call("PTTL", key).number() > TRIAL_TTL.toMillis()) {
                    throw new IOException("the server adds jitter to TTLs, so clients cannot know a key's deadline");
                }
            }
        }
    }

    @Override
    public void start() {
        for (TestSlot slot : context.slots()) {
            NewestKeys keys = new NewestKeys(slot, context.clientOfPrimary(slot));
            writers.add(keys::step);
            List<Actor> clients = IntStream.range(0, context.clientsPerSlot(1))
                    .mapToObj(i -> readsReplicas ? context.clientOfReplica(slot, i) : context.clientOfPrimary(slot))
                    .toList();
            readers.add(new Readers(clients, context.settings().seed(), () -> keys.watched));
        }
    }

    @Override
    public void stop() {
        writers.close();
        readers.forEach(Readers::close);
    }

    @Override
    public Findings judge(History history) {
        if (history.of(Event.Kind.READ).stream().allMatch(read -> read.value() == Event.NONE)) {
            throw new InconclusiveException("no key was ever found, even before its deadline");
        }
        return new ExpiredReads().judge(history);
    }

    /** The writer of one slot. No key is set twice, so each has one deadline. */
    private final class NewestKeys {
        private final TestSlot slot;
        private final Actor writer;
        private volatile List<String> watched;
        private long nextWriteUs;
        private long count;

        NewestKeys(TestSlot slot, Actor writer) {
            this.slot = slot;
            this.writer = writer;
            watched = List.of(context.keyName(slot, "never-set"));
        }

        void step() {
            if (context.recorder().nowUs() >= nextWriteUs) {
                String key = context.deleteAtEnd(slot, context.keyName(slot, "code:" + count++));
                Actor.Answer answer = writer.setExpiring(key, ttl);
                nextWriteUs = answer.startUs() + ttl.toMillis() * 1000 / KEYS_PER_TTL;
                if (answer.isOk()) {
                    watched = Stream.concat(Stream.of(key), watched.stream())
                            .limit(WATCHED_KEYS)
                            .toList();
                }
            }
            Rig.pass(WRITERS_STEP);
        }
    }
}
