package dev.ebb.sharding.simulation;

import static dev.ebb.consensus.simulation.Referee.check;
import static dev.ebb.server.simulation.Timeline.MS;
import static dev.ebb.sharding.simulation.SimulatedCluster.context;

import dev.ebb.commands.acl.User;
import dev.ebb.commands.acl.Users;
import dev.ebb.consensus.simulation.Caller;
import dev.ebb.consensus.simulation.GroupMachine;
import dev.ebb.resp.Reply;
import dev.ebb.server.simulation.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Creates and deletes users through any node. No acknowledged change is lost, and all shards end with shard 0's users. */
final class UserChanges {
    /** Those whose creation was acknowledged, and that nobody has tried to delete. No name is used twice. */
    private final List<String> created = new ArrayList<>();

    private final List<String> deleted = new ArrayList<>();
    private final SimulatedCluster cluster;
    private final Set<ClusterSighting> sightings;
    private final Timeline time;
    private int count;
    private boolean isStopped;

    UserChanges(SimulatedCluster cluster, Set<ClusterSighting> sightings) {
        this.cluster = cluster;
        this.sightings = sightings;
        time = cluster.time();
    }

    /** Makes a change from time to time, until it is stopped. */
    void run() {
        if (isStopped) {
            return;
        }
        GroupMachine machine = time.anyOf(cluster.machines());
        // A group that has yet to join has users of its own, and loses them.
        if (machine.isUp() && context(machine).state().settled() != null) {
            if (!created.isEmpty() && time.oneIn(3)) {
                change(machine, "DELUSER", created.remove(0), deleted);
            } else {
                change(machine, "SETUSER", "user" + count++, created);
            }
        }
        time.after(time.upTo(200 * MS) + MS, this::run);
    }

    void stop() {
        isStopped = true;
    }

    void judge() {
        List<GroupMachine> nodes = cluster.groups().stream()
                .filter(group -> SimulatedCluster.find(cluster.map(), group).isPresent())
                .flatMap(group -> group.machines().stream())
                .toList();
        cluster.await(
                "all shards have the users of shard 0",
                () -> nodes.stream().map(UserChanges::linesOf).distinct().count() == 1);
        Users users = usersOf(cluster.leader(0));
        created.forEach(name -> check(users.find(name) != null, () -> "users: " + name + " is lost"));
        deleted.forEach(name -> check(users.find(name) == null, () -> "users: " + name + " is back"));
    }

    private void change(GroupMachine machine, String subcommand, String name, List<String> acknowledged) {
        Caller caller = machine.connect();
        caller.post(List.of("ACL", subcommand, name), reply -> {
            caller.hangUp();
            if (reply != null && !(reply instanceof Reply.Failure)) {
                acknowledged.add(name);
                if (!cluster.group(0).machines().contains(machine)) {
                    sightings.add(ClusterSighting.USER_CHANGED_THROUGH_OTHER_SHARD);
                }
            }
        });
    }

    private static Set<String> linesOf(GroupMachine machine) {
        return usersOf(machine).all().stream().map(User::line).collect(Collectors.toSet());
    }

    private static Users usersOf(GroupMachine machine) {
        return context(machine).engine().access().users();
    }
}
