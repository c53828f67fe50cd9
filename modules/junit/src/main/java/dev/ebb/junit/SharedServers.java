package dev.ebb.junit;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Servers that outlive a test, because an application is connected to them. Each class and each test has a {@link Use}
 * of them, at whose end they go back to how they were at its beginning. So no test sees what another has written, and
 * every test sees what the application wrote when it started.
 *
 * <p>Only keys and the clock are put back. After a crash or a change of primary, or with a fault still in force, the
 * application's connections may be broken or have commands under way. It then has to be replaced with its servers.
 */
final class SharedServers {
    private static final Logger LOG = LoggerFactory.getLogger(SharedServers.class);

    private final EmbeddedEbb ebb;
    private final Topology topology;
    private final List<Use> uses = new ArrayList<>();

    SharedServers(EmbeddedEbb ebb) {
        this.ebb = ebb;
        topology = ebb.topology();
    }

    EmbeddedEbb ebb() {
        return ebb;
    }

    /** @param coversInnerUses whether nothing is to be put back until this use ends */
    synchronized Use beginUse(boolean coversInnerUses) {
        Use use = new Use(coversInnerUses, isCovered() ? null : takeCheckpoint());
        uses.add(use);
        return use;
    }

    private synchronized boolean endUse(Use use) {
        uses.remove(use);
        // While tests run in parallel, putting anything back would take it away from one of them.
        if (isCovered() || uses.stream().anyMatch(other -> !other.thread.equals(use.thread))) {
            return true;
        }
        try {
            if (topology.isUndisturbed()) {
                return use.checkpoint != null && use.checkpoint.restore();
            }
            // An application that stops may wait long for a server that does not answer.
            topology.endFaults();
        } catch (IOException | RuntimeException e) {
            LOG.info("Cannot undo what a test has done, so its application context is replaced: {}", e.getMessage());
        }
        return false;
    }

    private boolean isCovered() {
        return uses.stream().anyMatch(use -> use.coversInnerUses);
    }

    private @Nullable DataCheckpoint takeCheckpoint() {
        try {
            return topology.isUndisturbed() ? DataCheckpoint.of(topology) : null;
        } catch (IOException e) {
            LOG.info(
                    "Cannot read the keys, so the application context is replaced after this test: {}", e.getMessage());
            return null;
        }
    }

    /** The time for which one class or one test has the servers. */
    final class Use {
        private final Thread thread = Thread.currentThread();
        private final boolean coversInnerUses;
        private final @Nullable DataCheckpoint checkpoint;

        private Use(boolean coversInnerUses, @Nullable DataCheckpoint checkpoint) {
            this.coversInnerUses = coversInnerUses;
            this.checkpoint = checkpoint;
        }

        /** Returns false if the servers and their application are not fit for another test. */
        boolean end() {
            return endUse(this);
        }

        boolean isOf(SharedServers servers) {
            return servers.equals(SharedServers.this);
        }
    }
}
