package dev.ebb.lab.shards;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.client.NodeDialer;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Consumer;

/**
 * Operates one sharded cluster. It finds the leaders itself, and rides out elections. One thread uses it at a time.
 *
 * <p>Slots move in two steps: a {@code plan} method changes nothing, and {@link #run} carries the plan out.
 */
public final class ShardAdmin {
    /** How long a shard may be without a leader, or a job may be stuck, before that is a failure. */
    public static final Duration USUAL_PATIENCE = Duration.ofSeconds(30);

    private final NodeCalls nodes;
    private final MapClient map;
    private final Consumer<String> progress;

    ShardAdmin(NodeCalls nodes, ShardsStatus known, Consumer<String> progress) {
        this.nodes = nodes;
        this.map = new MapClient(nodes, known);
        this.progress = progress;
    }

    /**
     * @param node any member of the cluster. It has to answer now, and is not needed afterwards.
     * @param progress is told what happens, a line at a time
     */
    public static ShardAdmin connect(String node, NodeDialer dialer, Duration patience, Consumer<String> progress)
            throws IOException {
        NodeCalls nodes = new NodeCalls(dialer, patience);
        nodes.checkClusterEnabled(node);
        Optional<ShardsStatus> known = nodes.status(node);
        if (known.isEmpty()) {
            // A member that has just started has yet to read that from its log.
            known = CandidateGroup.of(node, nodes, progress).cluster();
        }
        return new ShardAdmin(
                nodes,
                known.orElseThrow(() -> new ShardsException(
                        "the group of " + node + " is in no cluster. `ebb shards create` makes one")),
                progress);
    }

    /** Makes a cluster with evenly shared slots, or finishes making it. The one group that has data becomes shard 0. */
    public static ShardAdmin create(
            List<String> oneOfEachGroup, NodeDialer dialer, Duration patience, Consumer<String> progress)
            throws IOException {
        return new Founding(new NodeCalls(dialer, patience), progress).run(oneOfEachGroup);
    }

    /** The cluster as it is now, with each leader's own figures. It waits for no election. */
    public ShardsStatus status() {
        try {
            map.readOnce();
        } catch (IOException e) {
            progress.accept("Shard 0 cannot be asked, so this may be out of date: " + e.getMessage());
        }
        ShardsStatus status = map.latest();
        return status.withShards(status.shards().stream().map(this::refreshed).toList());
    }

    /** Adds the empty group of this node as a shard with no slots, unless it is one, and returns its number. */
    public int add(String member) throws IOException {
        CandidateGroup group = CandidateGroup.of(member, nodes, progress);
        group.checkFits(map.read());
        int number = enrol(group);
        awaitAgreement();
        return number;
    }

    /** The number of this node's shard. The node may be down, if it is spelt as in {@code consensus-peers}. */
    public int shardOf(String member) throws IOException {
        ShardsStatus status = map.read();
        Optional<ShardStatus> shard = status.shardOf(member);
        if (shard.isEmpty()) {
            shard = groupOfUnlisted(member).shardIn(status);
        }
        return shard.orElseThrow(() -> new ShardsException(
                        member + " is in no shard of this cluster. `ebb shards add` adds its group"))
                .number();
    }

    public ShardPlan planMove(SlotSet slots, int target) throws IOException {
        List<SlotTransfer> transfers = readIdle().shards().stream()
                .filter(source -> source.number() != target)
                .map(source -> new SlotTransfer(
                        SlotSet.matching(
                                slot -> slots.contains(slot) && source.slots().contains(slot)),
                        source.number(),
                        target))
                .filter(transfer -> !transfer.slots().isEmpty())
                .toList();
        return new ShardPlan(transfers, Optional.empty(), OptionalInt.empty());
    }

    public ShardPlan planRebalance() throws IOException {
        ShardsStatus status = readIdle();
        SlotUsage usage = measure(status);
        return new ShardPlan(
                SlotPlanner.rebalance(status.slotsByShard(), usage), Optional.of(usage), OptionalInt.empty());
    }

    public ShardPlan planRemoval(int shard) throws IOException {
        if (shard == 0) {
            throw new ShardsException(
                    "shard 0 keeps the map, so it cannot be removed. `ebb shards move` can take its slots away");
        }
        ShardsStatus status = readIdle();
        if (status.shard(shard).map(leaving -> leaving.slots().isEmpty()).orElse(true)) {
            // Nothing has to be measured, so a shard that is gone for good can be removed if it had no slots.
            return new ShardPlan(List.of(), Optional.empty(), OptionalInt.of(shard));
        }
        SlotUsage usage = measure(status);
        return new ShardPlan(
                SlotPlanner.drain(status.slotsByShard(), usage, shard), Optional.of(usage), OptionalInt.of(shard));
    }

    /**
     * Returns when the plan is carried out and every live node knows it.
     *
     * @throws ShardsException if the job fails, is cancelled, or is stuck for longer than the patience
     */
    public void run(ShardPlan plan) throws IOException {
        if (!plan.isEmpty()) {
            long number = start(plan);
            Optional<JobStatus> ended = watch(number);
            if (ended.isPresent() && !ended.get().isDone()) {
                JobStatus job = ended.get();
                boolean saysWhy = job.state().equals("failed");
                throw new ShardsException("job " + job.describe() + (saysWhy ? ": " + job.problem() : ""));
            }
            if (!plan.isFulfilledIn(map.latest())) {
                throw new ShardsException("someone else has started a job meanwhile. See `ebb shards status`");
            }
        }
        awaitAgreement();
    }

    /** Starts a job for a plan that is not empty, and returns its number at once. */
    public long start(ShardPlan plan) throws IOException {
        long before = readIdle().lastJobNumber();
        long number = map.change(
                "start the job",
                plan::command,
                status -> Optional.of(status.lastJobNumber()).filter(last -> last > before));
        progress.accept(
                "Job " + number + " has started. It goes on if this command ends, and `ebb shards cancel` stops it");
        return number;
    }

    /** Waits until no job is under way, however the running one ends. */
    public void awaitIdle() throws IOException {
        for (ShardsStatus status = map.read(); status.isBusy(); status = map.read()) {
            watch(status.lastJobNumber());
        }
    }

    /** Stops the running job, and returns it once its last move has ended. Slots that have moved stay where they are. */
    public JobStatus cancel() throws IOException {
        ShardsStatus before = map.read();
        if (!before.isBusy()) {
            throw new ShardsException("no job is running");
        }
        long number = before.lastJobNumber();
        map.change(
                "cancel job " + number,
                () -> List.of("CANCEL"),
                status -> status.job()
                        .filter(job -> job.number() > number || !job.isRunning())
                        .map(JobStatus::number));
        JobStatus ended = watch(number)
                .orElseThrow(() -> new ShardsException("job " + number + " has ended, and another has started"));
        awaitAgreement();
        return ended;
    }

    MapClient map() {
        return map;
    }

    int enrol(CandidateGroup group) throws IOException {
        long number = map.change(
                "add the group of " + group.named(),
                () -> List.of("ADD", group.leadingPeer(nodes)),
                status -> group.shardIn(status).map(shard -> (long) shard.number()));
        if (number > 0) {
            progress.accept("The group of " + group.named() + " is shard " + number);
        }
        return Math.toIntExact(number);
    }

    private CandidateGroup groupOfUnlisted(String member) throws IOException {
        try {
            return CandidateGroup.of(member, nodes, progress);
        } catch (ShardsException e) {
            throw e;
        } catch (IOException e) {
            throw new ShardsException(e.getMessage() + ". Nor does the map list that address. Name a shard by"
                    + " a member's HOST:PORT, as `ebb shards status --json` spells it");
        }
    }

    private Optional<JobStatus> watch(long number) throws IOException {
        return new JobWatch(map, nodes, progress, number).awaitEnd();
    }

    private void awaitAgreement() throws IOException {
        List<String> behind = map.awaitAgreement();
        if (!behind.isEmpty()) {
            progress.accept("Cut off from the others, and so not up to date: " + String.join(", ", behind));
        }
    }

    private ShardsStatus readIdle() throws IOException {
        ShardsStatus status = map.read();
        if (status.isBusy()) {
            throw new ShardsException("job " + status.lastJobNumber()
                    + " is still under way. `ebb shards status` shows it, and `ebb shards cancel` stops it");
        }
        return status;
    }

    private SlotUsage measure(ShardsStatus status) throws IOException {
        SlotUsage usage = new SlotUsage();
        for (ShardStatus shard : status.shards()) {
            String cursor = "0";
            do {
                String from = cursor;
                List<Reply> page = nodes.persist(
                                "measure shard " + shard.number(),
                                () -> nodes.call(nodes.leaderAmong(shard.candidates()), "SHARDS", "USAGE", from))
                        .items();
                cursor = page.get(0).text();
                for (Reply row : page.get(1).items()) {
                    List<Reply> cells = row.items();
                    usage.add(
                            Math.toIntExact(cells.get(0).number()),
                            cells.get(1).number(),
                            cells.get(2).number());
                }
            } while (!cursor.equals("0"));
        }
        return usage;
    }

    /** A leader announces its figures only now and then. */
    private ShardStatus refreshed(ShardStatus shard) {
        try {
            return !shard.isUp()
                    ? shard
                    : nodes.status(shard.leader())
                            .flatMap(its -> its.shard(shard.number()))
                            .map(shard::withFiguresOf)
                            .orElse(shard);
        } catch (IOException e) {
            return shard;
        }
    }
}
