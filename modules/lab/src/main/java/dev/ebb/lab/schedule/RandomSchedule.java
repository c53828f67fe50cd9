package dev.ebb.lab.schedule;

import dev.ebb.lab.cluster.ClusterPlan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Makes up a schedule from a seed, as a series of episodes. An episode is one fault and its repair, so the cluster is
 * whole before the next begins. The first always hits a primary.
 */
public final class RandomSchedule {
    /** The shortest run that has room for an episode of any kind. */
    public static final Duration SHORTEST_RUN = Duration.ofSeconds(12);

    private static final long FIRST_FAULT_MS = 2000;

    /** A fault lasts longer than Sentinels and elections take to replace a primary. */
    private static final int SHORTEST_FAULT_MS = 3500;

    private static final int LONGEST_FAULT_MS = 5000;

    private final ClusterPlan cluster;
    private final int clients;
    private final SplittableRandom random;
    private final List<ScheduleStep> steps = new ArrayList<>();
    private long nowMs = FIRST_FAULT_MS;

    private RandomSchedule(ClusterPlan cluster, int clients, long seed) {
        this.cluster = cluster;
        this.clients = clients;
        this.random = new SplittableRandom(seed);
    }

    /** Its last step leaves {@link Schedule#AFTERMATH} of the run. */
    public static Schedule of(long seed, Duration run, ClusterPlan cluster, int clients) {
        return new RandomSchedule(cluster, clients, seed)
                .fill(run.minus(Schedule.AFTERMATH).toMillis());
    }

    private Schedule fill(long endMs) {
        List<Runnable> episodes = new ArrayList<>(List.of(this::killPrimary, this::pausePrimary));
        boolean hasLinks = cluster.replicas() > 0 || cluster.shards() > 1;
        if (hasLinks) {
            episodes.add(this::cutPrimaryOff);
        }
        int hittingPrimary = episodes.size();
        episodes.addAll(List.of(this::pauseClient, this::cutClientOff));
        if (hasLinks) {
            episodes.add(this::delayLinks);
        }
        while (nowMs + LONGEST_FAULT_MS <= endMs) {
            episodes.get(random.nextInt(steps.isEmpty() ? hittingPrimary : episodes.size()))
                    .run();
            nowMs += between(2000, 3000);
        }
        return new Schedule(List.copyOf(steps));
    }

    private void killPrimary() {
        String shard = anyShard();
        add(Verb.KILL, shard + "primary");
        failOver();
        add(Verb.RESTART, shard + "old-primary");
    }

    private void pausePrimary() {
        String primary = anyShard() + "primary";
        add(Verb.PAUSE, primary);
        letFaultLast();
        add(Verb.RESUME, primary);
    }

    private void cutPrimaryOff() {
        add(Verb.PARTITION, anyShard() + "primary");
        failOver();
        add(Verb.HEAL);
        if (needsPromotion()) {
            add(Verb.RESTART, "old-primary");
        }
    }

    private void pauseClient() {
        String client = anyClient();
        add(Verb.PAUSE, client);
        letFaultLast();
        add(Verb.RESUME, client);
    }

    private void cutClientOff() {
        add(Verb.PARTITION, anyClient());
        letFaultLast();
        add(Verb.HEAL);
    }

    private void delayLinks() {
        steps.add(new ScheduleStep(
                Duration.ofMillis(nowMs), Verb.DELAY, Duration.ofMillis(between(100, 300)), List.of()));
        letFaultLast();
        add(Verb.HEAL);
    }

    private void failOver() {
        long faultMs = nowMs;
        if (needsPromotion()) {
            nowMs += between(500, 1500);
            add(Verb.PROMOTE, "replica");
        }
        nowMs = faultMs;
        letFaultLast();
    }

    /** Only a plain primary and its replicas have nothing that replaces the primary. */
    private boolean needsPromotion() {
        return cluster.replicas() > 0
                && !cluster.electsPrimaries()
                && cluster.programs().sentinels() == 0;
    }

    private void letFaultLast() {
        nowMs += between(SHORTEST_FAULT_MS, LONGEST_FAULT_MS);
    }

    private String anyShard() {
        return cluster.shards() > 1 ? "shard-" + random.nextInt(cluster.shards()) + "-" : "";
    }

    private String anyClient() {
        return ScheduleStep.clientName(1 + random.nextInt(clients));
    }

    /** In tenths of a second, which keeps the printed schedule short. */
    private long between(int lowestMs, int highestMs) {
        return 100L * random.nextInt(lowestMs / 100, highestMs / 100 + 1);
    }

    private void add(Verb verb, String... targets) {
        steps.add(new ScheduleStep(Duration.ofMillis(nowMs), verb, Duration.ZERO, List.of(targets)));
    }
}
