package dev.ebb.sharding.simulation;

import static dev.ebb.consensus.simulation.Referee.check;
import static dev.ebb.server.simulation.Timeline.MS;
import static dev.ebb.sharding.simulation.SimulatedCluster.slotOf;

import dev.ebb.base.slots.HashSlots;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.consensus.simulation.Caller;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.Timeline;
import dev.ebb.sharding.map.Job;
import dev.ebb.sharding.map.Shard;
import dev.ebb.sharding.map.ShardMap;
import java.util.List;
import java.util.Set;

/** Gives shard 0 one job after another, and sometimes cancels one. A refused or unanswered order is not repeated. */
final class ShardOperator {
    private final SimulatedCluster cluster;
    private final CommittedRecords committed;
    private final Set<ClusterSighting> sightings;
    private final Timeline time;
    private int jobsLeft;
    private boolean isWaiting;

    ShardOperator(SimulatedCluster cluster, CommittedRecords committed, Set<ClusterSighting> sightings) {
        this.cluster = cluster;
        this.committed = committed;
        this.sightings = sightings;
        time = cluster.time();
    }

    void begin(int jobs) {
        jobsLeft = jobs;
        act();
    }

    void stop() {
        jobsLeft = 0;
    }

    boolean isDone() {
        return jobsLeft <= 0 && !isWaiting && !committed.map().isBusy();
    }

    /** No fault of the simulation lasts, so none is a reason to give up. */
    void checkJob() {
        Job job = committed.map().job();
        check(job == null || job.state() != Job.State.FAILED, () -> "job: it has failed, as " + job.problem());
    }

    private void act() {
        if (jobsLeft <= 0) {
            return;
        }
        checkJob();
        if (!isWaiting && !committed.map().isBusy()) {
            giveOrder(committed.map());
        }
        time.after(time.upTo(20 * MS) + MS, this::act);
    }

    private void giveOrder(ShardMap map) {
        List<GroupMachine> outside = cluster.groups().stream()
                .filter(group -> SimulatedCluster.find(map, group).isEmpty())
                .flatMap(group -> group.leaders().stream())
                .toList();
        List<Shard> shards = map.shards();
        if (!outside.isEmpty() && (shards.size() == 1 || time.oneIn(2))) {
            order("ADD " + time.anyOf(outside).address(), () -> sightings.add(ClusterSighting.SHARD_ADDED));
        } else if (shards.size() > 1 && time.oneIn(6)) {
            Shard leaving = time.anyOf(shards.subList(1, shards.size()));
            String transfer = leaving.slots().isEmpty() ? "" : " " + leaving.slots() + " " + other(map, leaving);
            order("REMOVE " + leaving.number() + transfer, () -> {
                sightings.add(ClusterSighting.SHARD_REMOVED);
                jobsLeft -= transfer.isEmpty() ? 0 : 1;
            });
        } else if (shards.size() > 1) {
            int slot = slotOf(time.anyOf(ClusterLoad.TAGS));
            Shard source = shards.stream()
                    .filter(shard -> shard.slots().contains(slot))
                    .findAny()
                    .orElseThrow();
            order("MOVE " + slotsAround(slot) + " " + other(map, source), this::noteJob);
        }
    }

    private void noteJob() {
        jobsLeft--;
        if (time.oneIn(6)) {
            time.after(time.random().nextLong(100 * MS), () -> {
                if (!isWaiting && committed.map().isBusy()) {
                    order("CANCEL", () -> sightings.add(ClusterSighting.JOB_CANCELLED));
                }
            });
        }
    }

    /** A wide range often has several owners, and so takes several moves. */
    private SlotSet slotsAround(int slot) {
        int reach = time.oneOf(0, 5000, 5000, HashSlots.COUNT);
        return SlotSet.range(Math.max(0, slot - reach), Math.min(HashSlots.COUNT - 1, slot + reach));
    }

    private long other(ShardMap map, Shard one) {
        return time.anyOf(map.shards().stream()
                        .filter(shard -> !shard.equals(one))
                        .toList())
                .number();
    }

    private void order(String words, Runnable onSuccess) {
        List<GroupMachine> leaders = cluster.group(0).leaders();
        if (leaders.isEmpty()) {
            return;
        }
        isWaiting = true;
        Caller caller = time.anyOf(leaders).connect();
        caller.post(List.of(("SHARDS " + words).split(" ")), reply -> {
            isWaiting = false;
            caller.hangUp();
            if (reply != null && !(reply instanceof Reply.Failure)) {
                onSuccess.run();
            }
        });
    }
}
