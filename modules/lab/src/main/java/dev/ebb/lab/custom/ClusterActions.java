package dev.ebb.lab.custom;

import dev.ebb.lab.cluster.Cluster;
import dev.ebb.lab.cluster.ClusterStatus;
import dev.ebb.lab.cluster.Signal;
import dev.ebb.lab.schedule.ScheduleStep;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The steps on a cluster that the drill has started. */
final class ClusterActions implements StepActions {
    private final CustomPlan plan;
    private final Cluster cluster;
    private final ClientFleet clients;
    private final ClientLinks links;
    private final TargetResolver targets;

    ClusterActions(CustomPlan plan, Cluster cluster, ClientFleet clients, ClientLinks links) throws IOException {
        this.plan = plan;
        this.cluster = cluster;
        this.clients = clients;
        this.links = links;
        this.targets = new TargetResolver(cluster);
    }

    @Override
    public void startClients() throws IOException {
        ClusterStatus status = cluster.status();
        for (int number = 1; number <= plan.clients(); number++) {
            start(ScheduleStep.clientName(number), status);
        }
    }

    @Override
    public List<String> resolve(ScheduleStep step) throws IOException {
        return targets.resolve(step);
    }

    @Override
    public void apply(ScheduleStep step, List<String> names) throws IOException {
        List<String> servers =
                names.stream().filter(name -> !ScheduleStep.isClient(name)).toList();
        switch (step.verb()) {
            case KILL -> signal(names, Signal.KILL, cluster::kill);
            case PAUSE -> signal(names, Signal.STOP, cluster::pause);
            case RESUME -> signal(names, Signal.CONT, cluster::resume);
            case RESTART -> {
                for (String name : names) {
                    restart(name);
                }
            }
            case PROMOTE -> {
                if (cluster.roster().isConsensus()) {
                    targets.awaitLeaderOf(names.get(0));
                }
                cluster.promote(names.get(0));
            }
            case PARTITION -> {
                // With every node on the clients' side, no link between nodes is cut.
                boolean hasOtherSide = !cluster.roster().sentinels().isEmpty()
                        || servers.size() < cluster.roster().nodes().size();
                cluster.partition(hasOtherSide || servers.equals(names) ? servers : List.of());
                links.partition(names);
            }
            case DELAY -> {
                if (names.isEmpty() || !servers.isEmpty()) {
                    cluster.delay(step.delay(), servers);
                }
                links.delay(step.delay(), names);
            }
            case HEAL -> {
                cluster.heal();
                links.heal();
            }
            case ADD_SHARD -> cluster.addShard();
        }
    }

    private interface ServerSignal {
        void sendTo(List<String> names) throws IOException;
    }

    private void signal(List<String> names, Signal signal, ServerSignal forServers) throws IOException {
        List<String> servers = new ArrayList<>();
        for (String name : names) {
            if (ScheduleStep.isClient(name)) {
                clients.signal(name, signal);
            } else {
                servers.add(name);
            }
        }
        if (!servers.isEmpty()) {
            forServers.sendTo(servers);
        }
    }

    private void start(String client, ClusterStatus status) throws IOException {
        clients.start(client, ClientEnvironment.of(status, links, client).variables(plan, client));
    }

    private void restart(String name) throws IOException {
        if (ScheduleStep.isClient(name)) {
            clients.stop(name);
            start(name, cluster.status());
        } else {
            cluster.restart(name);
        }
    }
}
