package dev.ebb.lab.drills.locks;

import dev.ebb.lab.drill.DrillSettings;
import dev.ebb.lab.drills.failures.Lock;
import dev.ebb.lab.rig.Actor;
import dev.ebb.lab.rig.ClientThreads;
import dev.ebb.lab.rig.Rig;
import dev.ebb.lab.rig.RigNode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** One server, and at least three clients of its lock: the first, which suffers the fault, and its rivals. */
final class LockScenario implements AutoCloseable {
    private static final int FEWEST_CLIENTS = 3;
    private static final int LONGEST_WORK_MS = 40;
    private static final int LONGEST_REST_MS = 40;

    private final List<LockClient> clients = new ArrayList<>();
    private final DrillSettings settings;

    LockScenario(Rig rig, DrillSettings settings) throws IOException {
        this.settings = settings;
        RigNode server = rig.node(1).with("--save", "");
        rig.start(server);
        // The first script is slow to start, which would eat into a lease.
        server.call("EVAL", Lock.RELEASE, "1", Lock.KEY, "nobody");
        for (int i = 1; i <= Math.max(FEWEST_CLIENTS, settings.clients()); i++) {
            clients.add(new LockClient(
                    new Actor("client-" + i, rig.recorder(), () -> server, Rig.PATIENCE), rig.recorder()));
        }
    }

    /** Clients count from 1. */
    LockClient client(int number) {
        return clients.get(number - 1);
    }

    /** Has the clients from this number on take short turns, until the result is closed. */
    ClientThreads rivalsFrom(int number, Recipe recipe, Duration lease) {
        ClientThreads threads = new ClientThreads();
        for (int i = number; i <= clients.size(); i++) {
            LockClient rival = client(i);
            SplittableRandom random = new SplittableRandom(settings.seed() + i);
            threads.add(() -> {
                takeTurn(rival, recipe, lease, random);
                Rig.pass(Duration.ofMillis(1 + random.nextInt(LONGEST_REST_MS)));
            });
        }
        return threads;
    }

    /** Lets the rivals contend for so long, and then one try once more, so that the time is sure to be covered. */
    void contend(int number, Recipe recipe, Duration lease, Duration time) {
        try (ClientThreads rivals = rivalsFrom(number, recipe, lease)) {
            Rig.pass(time);
        }
        takeTurn(client(number), recipe, lease, new SplittableRandom(settings.seed()));
    }

    @Override
    public void close() {
        clients.forEach(LockClient::close);
    }

    private static void takeTurn(LockClient client, Recipe recipe, Duration lease, SplittableRandom random) {
        if (client.tryLock(recipe, lease)) {
            Rig.pass(Duration.ofMillis(1 + random.nextInt(LONGEST_WORK_MS)));
            client.stopWithinLease();
            client.release();
        }
    }
}
