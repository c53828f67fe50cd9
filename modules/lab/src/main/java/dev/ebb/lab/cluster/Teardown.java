package dev.ebb.lab.cluster;

import java.io.IOException;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Consumer;

/** Stops a cluster, whatever its faults, so that the next start finds the newest data. */
final class Teardown {
    private final ClusterFolder folder;
    private final Supervisor supervisor;
    private final RoleChanges roleChanges;

    Teardown(ClusterFolder folder, Consumer<String> progress) {
        this.folder = folder;
        this.supervisor = new Supervisor(folder, progress);
        this.roleChanges = new RoleChanges(folder, progress);
    }

    /** The caller holds the folder's lock. */
    void run() throws IOException {
        Roster roster = folder.roster().read();
        // The Sentinels go first, or they would replace the primary as it stops.
        roster.sentinels().forEach(supervisor::kill);
        for (ClusterProcess member : roster.members()) {
            supervisor.resume(member);
        }
        // A primary waits for its replicas before it exits, so the links are healed. If the proxy is dead, no replica
        // is connected and nothing waits.
        folder.faults().delete();
        roster.all(ClusterProcess.Kind.PROXY).forEach(ProxyProcess::reload);

        ClusterStatus status = roleChanges.observe();
        // The primary goes first, so that its replicas receive its last writes.
        Comparator<ClusterProcess> primaryFirst =
                Comparator.comparing(node -> !status.primaryOf(node.name()).equals(Optional.of(node.name())));
        for (ClusterProcess node :
                status.roster().nodes().stream().sorted(primaryFirst).toList()) {
            supervisor.stop(node);
        }
        roster.all(ClusterProcess.Kind.PROXY).forEach(supervisor::kill);
        folder.forgetRun();
    }
}
