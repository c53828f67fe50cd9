package dev.ebb.lab.drills.expiry;

import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.rig.Actor;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** A few short-lived keys, and clients that keep asking one server for them. */
final class ShortLivedKeys implements AutoCloseable {
    private static final List<String> KEYS =
            IntStream.range(0, 10).mapToObj(i -> "drill:code:" + i).toList();

    /** Random gaps between the writes spread the deadlines over the whole period of the expiry cycle. */
    private static final int LONGEST_GAP_MS = 60;

    private final Rig rig;
    private final DrillSettings settings;
    private final Readers readers;

    ShortLivedKeys(Rig rig, DrillSettings settings, RigNode readFrom) {
        this.rig = rig;
        this.settings = settings;
        readers = new Readers(rig, settings, readFrom, KEYS);
    }

    void issue(RigNode primary) {
        SplittableRandom random = new SplittableRandom(settings.seed());
        try (Actor writer = new Actor("writer", rig.recorder(), () -> primary, Rig.PATIENCE)) {
            for (String key : KEYS) {
                Rig.pass(Duration.ofMillis(random.nextInt(LONGEST_GAP_MS)));
                writer.setExpiring(key, settings.ttl().orElseThrow());
            }
        }
    }

    void watchBeyondDeadlines(Duration time) {
        Rig.pass(settings.ttl().orElseThrow().plus(time));
    }

    @Override
    public void close() {
        readers.close();
    }
}
