package dev.ebb.sharding.control;

import static java.util.Objects.requireNonNull;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.consensus.raft.Failures;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.links.RefusedCall;
import dev.ebb.sharding.links.ShardLinks;
import dev.ebb.sharding.links.Subject;
import dev.ebb.sharding.map.Job;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.LineReader;
import dev.ebb.sharding.map.Shard;
import dev.ebb.sharding.map.ShardMap;
import dev.ebb.sharding.state.Tenure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * What an operator may ask of the leader of shard 0. Each method throws {@link RefusedCall} if the request makes no
 * sense, and otherwise completes once the changed map has committed.
 */
public final class MapChanges {
    private static final int JOIN_PATIENCE_IN_TIMEOUTS = 5;

    /** A group's answer to {@link Subject#JOIN}. */
    private record Joiner(String id, List<PeerAddress> members, String attempt) {
        static Joiner read(LineReader line) {
            return new Joiner(line.text(), line.list(LineReader::address), line.text());
        }
    }

    private final ShardContext context;
    private final Tenure tenure;
    private final Coordinator coordinator;

    public MapChanges(ShardContext context, Tenure tenure, Coordinator coordinator) {
        this.context = context;
        this.tenure = tenure;
        this.coordinator = coordinator;
    }

    /**
     * Adds the group with this leader as a shard with no slots, and gives its number. The group enters the map only
     * once it has committed the cluster's functions, loaded scripts and users.
     */
    public CompletableFuture<Long> add(PeerAddress leader) {
        checkNotMapped(List.of(leader));
        return context.links()
                .call(new ShardLinks.Callee(leader, ""), Subject.JOIN, Line.of(map()), joinPatience())
                .thenApply(Joiner::read)
                .thenCompose(joiner -> provision(leader, joiner).thenApply(done -> joiner))
                .exceptionally(failure -> {
                    throw new RefusedCall(
                            "the group of " + leader.name() + " has not joined: " + Failures.reason(failure));
                })
                .thenCompose(joiner -> {
                    checkNotMapped(joiner.members);
                    long number = map().nextShardNumber();
                    coordinator.change(map().adding(joiner.id, joiner.members));
                    return tenure.afterCommit(number);
                });
    }

    /** Starts a job, and gives its number. */
    public CompletableFuture<Long> move(List<Job.Transfer> transfers) {
        return start(transfers, "");
    }

    /** Starts a job that ends by taking a shard out of the map. The transfers must take all its slots. */
    public CompletableFuture<Long> remove(Shard leaving, List<Job.Transfer> transfers) {
        if (leaving.equals(map().keeper())) {
            throw new RefusedCall("shard 0 keeps the map, so it cannot be removed. Its slots can be moved away");
        }
        SlotSet left = leaving.slots();
        for (Job.Transfer transfer : transfers) {
            if (transfer.target().equals(leaving.id())) {
                throw new RefusedCall("no slot can go to the shard that is being removed");
            }
            left = left.without(transfer.slots());
        }
        if (!left.isEmpty()) {
            throw new RefusedCall("shard " + leaving.number() + " would still have slots " + left);
        }
        return start(transfers, leaving.id());
    }

    /** Stops the running job, and gives its number. The slots that have moved stay where they are. */
    public CompletableFuture<Long> cancel() {
        Job job = map().job();
        if (job == null || !job.isRunning()) {
            throw new RefusedCall("no job is running");
        }
        coordinator.change(map().with(map().move(), job.in(Job.State.CANCELLED, "")));
        return tenure.afterCommit(job.number());
    }

    public Shard numbered(long number) {
        return map().shards().stream()
                .filter(shard -> shard.number() == number)
                .findFirst()
                .orElseThrow(() -> new RefusedCall("there is no shard " + number));
    }

    /**
     * Sends a joining group the cluster's functions and scripts, one piece at a time. It starts only when this shard
     * has committed all that the pieces hold.
     */
    private CompletableFuture<?> provision(PeerAddress leader, Joiner joiner) {
        checkNotMapped(joiner.members);
        ShardLinks.Callee callee = new ShardLinks.Callee(leader, joiner.id);
        CompletableFuture<?> sent = tenure.commit();
        for (Provision piece : Provision.allOf(context)) {
            Line words = new Line()
                    .add(joiner.attempt)
                    .add(context.group().self().toString())
                    .add(piece);
            sent = sent.thenCompose(
                    earlier -> context.links().call(callee, Subject.PROVISION, words, piece.payload(), joinPatience()));
        }
        return sent;
    }

    private Duration joinPatience() {
        return context.timeout().multipliedBy(JOIN_PATIENCE_IN_TIMEOUTS);
    }

    private CompletableFuture<Long> start(List<Job.Transfer> transfers, String leaving) {
        ShardMap map = map();
        if (map.isBusy()) {
            throw new RefusedCall("job " + requireNonNull(map.job()).number() + " is still under way");
        }
        SlotSet named = SlotSet.NONE;
        List<Job.Transfer> needed = new ArrayList<>();
        for (Job.Transfer transfer : transfers) {
            if (named.overlaps(transfer.slots())) {
                throw new RefusedCall("slots " + named.within(transfer.slots()) + " are named twice");
            }
            named = named.with(transfer.slots());
            needed.add(new Job.Transfer(map.outstanding(transfer), transfer.target()));
        }
        Job job = new Job(map.epoch() + 1, List.copyOf(needed), leaving, Job.State.RUNNING, "");
        coordinator.change(map.with(null, job));
        return tenure.afterCommit(job.number());
    }

    private void checkNotMapped(List<PeerAddress> nodes) {
        for (Shard shard : map().shards()) {
            for (PeerAddress member : shard.members()) {
                if (nodes.stream().anyMatch(node -> node.name().equals(member.name()))) {
                    throw new RefusedCall(member.name() + " is a member of shard " + shard.number() + " already");
                }
            }
        }
    }

    private ShardMap map() {
        return tenure.record().map();
    }
}
