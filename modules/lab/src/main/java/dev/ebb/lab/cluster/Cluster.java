package dev.ebb.lab.cluster;

import dev.ebb.lab.links.LinkFaults;
import dev.ebb.lab.shards.ShardAdmin;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/**
 * A primary and its replicas, or the groups of a sharded cluster, as processes that outlive the command that started
 * them. A folder identifies it.
 *
 * <p>A member is named as in {@code node-2}, {@code 2}, {@code sentinel-1} or {@code proxy}.
 */
public final class Cluster {
    public static final Duration MAX_DELAY = Duration.ofMinutes(10);

    private final ClusterFolder folder;
    private final Consumer<String> progress;
    private final Supervisor supervisor;
    private final RoleChanges roleChanges;

    private interface Step<T> {
        void take(T subject) throws IOException;
    }

    /** {@code progress} is told what happens, a line at a time. */
    public Cluster(Path folder, Consumer<String> progress) {
        this.folder = new ClusterFolder(folder);
        this.progress = progress;
        this.supervisor = new Supervisor(this.folder, progress);
        this.roleChanges = new RoleChanges(this.folder, progress);
    }

    public Path folder() {
        return folder.path();
    }

    /** What the last {@link #up} started, running or not. Empty after {@link #down}. */
    public Roster roster() throws IOException {
        return folder.roster().read();
    }

    public ClusterStatus status() throws IOException {
        return new ClusterStatus(folder);
    }

    public Logs logs() {
        return new Logs(folder);
    }

    /** Starts the nodes on the data that the folder holds, and waits until the replicas are in sync. */
    public void up(ClusterPlan plan) throws IOException {
        try (Closeable lock = folder.lock()) {
            List<ClusterProcess> earlier = roster().nodes();
            if (earlier.stream().anyMatch(ClusterProcess::isRunning)) {
                throw new ClusterException(
                        "a cluster is already running in " + folder() + ". Stop it first, with 'cluster down'.");
            }
            if (!earlier.isEmpty()) {
                new Teardown(folder, progress).run();
            }
            if (plan.isRedisCluster()) {
                new Startup(folder, plan.roster(folder), ShardLayout.NONE, progress).run();
                return;
            }
            ShardLayout layout = layoutFor(plan);
            Roster roster = plan.shards() == 0 ? plan.roster(folder) : plan.shardedRoster(folder, layout);
            new Startup(folder, roster, layout, progress).run();
        }
    }

    /** Starts one more group, adds it as a shard, and rebalances. */
    public void addShard() throws IOException {
        change(roster -> localShards().addShard());
    }

    /** Moves slots. It takes no lock, so faults can be caused while it is at work. */
    public ShardAdmin shards() throws IOException {
        checkUp();
        return localShards().admin();
    }

    /** Stops every member, keeps the data, and says whether any was running. */
    public boolean down() throws IOException {
        if (roster().members().isEmpty()) {
            return false;
        }
        try (Closeable lock = folder.lock()) {
            boolean wasRunning = roster().members().stream().anyMatch(ClusterProcess::isRunning);
            new Teardown(folder, progress).run();
            return wasRunning;
        }
    }

    /** Sends SIGKILL. */
    public void kill(List<String> names) throws IOException {
        signal(names, supervisor::kill, "was killed");
    }

    /** Sends SIGKILL to every member that runs. It takes no lock, so it works while another thread changes the cluster. */
    public void killAll() throws IOException {
        List<ClusterProcess> members = roster().members();
        members.forEach(member -> member.handle().ifPresent(ProcessHandle::destroyForcibly));
        members.forEach(supervisor::kill);
    }

    /** Sends SIGSTOP. */
    public void pause(List<String> names) throws IOException {
        signal(names, supervisor::pause, "is paused");
    }

    /** Sends SIGCONT. */
    public void resume(List<String> names) throws IOException {
        signal(names, supervisor::resume, "is running");
    }

    /** Stops a member if it runs, and starts it as {@link #up} did: as a replica, unless it is the primary now. */
    public void restart(String name) throws IOException {
        change(roster -> roleChanges.restart(name));
    }

    /** Makes a node the primary at once, and the nodes that can reach it its replicas. */
    public void promote(String name) throws IOException {
        change(roster -> roleChanges.promote(name));
    }

    /** Puts these nodes on one side and all else on the other, in place of any earlier partition. */
    public void partition(List<String> names) throws IOException {
        change(roster -> {
            List<String> side = nodeNames(roster, names);
            List<String> rest = roster.parties().stream()
                    .filter(party -> !side.contains(party))
                    .toList();
            if (rest.isEmpty()) {
                throw new ClusterException("that leaves nothing on the other side of the partition.");
            }
            enforce(new LinkFaults(
                    LinkFaults.between(side, rest), folder.faults().read().delays()));
            progress.accept("Cut " + String.join(", ", side) + " off from " + String.join(", ", rest));
        });
    }

    /** Delays each direction of these nodes' links, or of all links if none is named. Zero ends a delay. */
    public void delay(Duration delay, List<String> names) throws IOException {
        if (delay.isNegative() || delay.compareTo(MAX_DELAY) > 0) {
            throw new ClusterException(
                    "a delay must be from 0 to " + MAX_DELAY.toMillis() + " ms, not " + delay.toMillis() + ".");
        }
        change(roster -> {
            List<String> side = names.isEmpty() ? roster.parties() : nodeNames(roster, names);
            enforce(folder.faults().read().delaying(LinkFaults.between(side, roster.parties()), delay));
            progress.accept((names.isEmpty() ? "All links" : "The links of " + String.join(", ", side))
                    + (delay.isZero() ? " have no delay" : " take " + delay.toMillis() + " ms each way"));
        });
    }

    /** Ends the partition and every delay. */
    public void heal() throws IOException {
        change(roster -> {
            enforce(LinkFaults.NONE);
            progress.accept("No link is cut or delayed");
        });
    }

    /** Makes this process the cluster's proxy. It does not return. */
    public void serveLinks() throws IOException {
        ProxyProcess.serve(folder);
    }

    private ShardLayout layoutFor(ClusterPlan plan) throws IOException {
        boolean holdsData = folder.holdsDataOf(ClusterProcess.nodeName(1));
        if (!holdsData && folder.shardLayout().read().finished() == 0) {
            // A first start that failed before it wrote anything does not bind the next.
            folder.shardLayout().delete();
        }
        ShardLayout kept = folder.shardLayout().read();
        if (holdsData && plan.shards() > 0 && kept.equals(ShardLayout.NONE)) {
            throw new ClusterException(
                    folder() + " holds the data of a cluster without shards. Use another --dir, or delete the folder.");
        }
        return kept.startedBy(plan);
    }

    private LocalShards localShards() throws IOException {
        if (!roster().isSharded()) {
            throw new ClusterException(
                    "the cluster in " + folder() + " is not sharded. 'cluster up --shards N' starts one that is.");
        }
        return new LocalShards(folder, progress);
    }

    private void signal(List<String> names, Step<ClusterProcess> signal, String outcome) throws IOException {
        change(roster -> {
            List<ClusterProcess> members =
                    names.stream().map(roster::member).distinct().toList();
            for (ClusterProcess member : members) {
                if (!member.isRunning()) {
                    throw new ClusterException(member.name() + " is not running. Start it with 'cluster restart'.");
                }
            }
            // One of them may have become the primary, and cannot be asked once it is killed or paused.
            roleChanges.observe();
            for (ClusterProcess member : members) {
                signal.take(member);
                progress.accept(member.name() + " " + outcome);
            }
        });
    }

    private void enforce(LinkFaults faults) throws IOException {
        folder.faults().write(faults);
        supervisor.enforceFaults();
    }

    private void change(Step<Roster> change) throws IOException {
        // Taking the lock creates the folder, so a mistyped folder has to be refused before that.
        checkUp();
        try (Closeable lock = folder.lock()) {
            checkUp();
            change.take(roster());
        }
    }

    private void checkUp() throws IOException {
        if (roster().members().isEmpty()) {
            throw new ClusterException("no cluster is running in " + folder() + ". Start one with 'cluster up'.");
        }
    }

    private static List<String> nodeNames(Roster roster, List<String> names) {
        return names.stream().map(name -> roster.node(name).name()).distinct().toList();
    }
}
