package dev.ebb.consensus.commands;

import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;
import static java.util.Objects.requireNonNullElse;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.commands.pubsub.Broker;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.resp.RespWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers as a Sentinel would, so that clients find the leader with none running. Every member plays one. */
public final class Discovery {
    private static final String NAME = "ebb";

    private final GroupView group;
    private final Broker broker;
    private @Nullable PeerAddress announced;

    public Discovery(GroupView group, Broker broker) {
        this.group = group;
        this.broker = broker;
    }

    public List<Command.Declaration> commands() {
        return List.of(
                declare("GET-MASTER-ADDR-BY-NAME name", "Returns the leader's host and port.", this::leaderAddress),
                declare("MASTER name", "Describes the leader.", this::master),
                declare(
                        "MASTERS",
                        "Describes the leader, in a list.",
                        call -> describeAll(call, group.leader().stream(), "master")),
                declare("REPLICAS name", "Describes the followers.", this::replicas),
                declare("SLAVES name", "An older name for REPLICAS.", this::replicas),
                declare(
                        "SENTINELS name",
                        "Describes the other members, which answer as this one does.",
                        this::sentinels));
    }

    /** Publishes {@code +switch-master} when another leader has begun to serve. */
    public void review() {
        String name = group.leaderName();
        if (name == null || (announced != null && announced.name().equals(name))) {
            return;
        }
        group.member(name).ifPresent(leader -> {
            // A node that has just started knows no earlier one, but its subscribers may.
            PeerAddress old = requireNonNullElse(announced, leader);
            broker.publish(
                    Slice.of("+switch-master"),
                    Slice.of(String.join(" ", NAME, hostOf(old), portOf(old), hostOf(leader), portOf(leader))));
            announced = leader;
        });
    }

    private static Command.Declaration declare(String usage, String summary, Consumer<Call> handler) {
        return Command.of("SENTINEL|" + usage)
                .summary(summary)
                .flags(NOSCRIPT, LOADING, STALE, UNGATED)
                .handler(handler);
    }

    /** With no leader known, nil sends the client on to the next member. */
    private void leaderAddress(Call call) {
        group.leader()
                .filter(leader -> call.text(2).equals(NAME))
                .ifPresentOrElse(
                        leader -> call.reply().strings(List.of(hostOf(leader), portOf(leader))),
                        () -> call.reply().nilArray());
    }

    private void master(Call call) {
        checkName(call);
        describe(
                call.reply(),
                group.leader().orElseThrow(() -> Errors.of("the group has no leader just now")),
                "master");
    }

    private void replicas(Call call) {
        checkName(call);
        describeAll(call, group.members().stream().filter(peer -> !peer.name().equals(group.leaderName())), "slave");
    }

    private void sentinels(Call call) {
        checkName(call);
        describeAll(call, group.members().stream().filter(peer -> !peer.equals(group.self())), "sentinel");
    }

    private void describeAll(Call call, Stream<PeerAddress> peers, String role) {
        List<PeerAddress> all = peers.toList();
        call.reply().array(all.size());
        all.forEach(peer -> describe(call.reply(), peer, role));
    }

    private void describe(RespWriter reply, PeerAddress peer, String role) {
        // Only the leader hears from all.
        boolean isDown = group.isLeading()
                && !peer.equals(group.self())
                && !group.liveFollowers().contains(peer.name());
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("name", role.equals("master") ? NAME : peer.name());
        fields.put("ip", hostOf(peer));
        fields.put("port", portOf(peer));
        fields.put("flags", isDown ? "s_down," + role : role);
        fields.put("role-reported", role);
        if (role.equals("master")) {
            fields.put("config-epoch", Long.toString(group.term()));
            fields.put("num-slaves", Integer.toString(group.members().size() - 1));
            fields.put("num-other-sentinels", Integer.toString(group.members().size() - 1));
            fields.put("quorum", Integer.toString(group.members().size() / 2 + 1));
        } else if (role.equals("slave")) {
            Optional<PeerAddress> leader = group.leader();
            fields.put("master-link-status", leader.isPresent() && !isDown ? "ok" : "err");
            fields.put("master-host", leader.map(Discovery::hostOf).orElse("?"));
            fields.put("master-port", leader.map(Discovery::portOf).orElse("0"));
        }
        reply.map(fields.size());
        fields.forEach((name, value) -> {
            reply.bulk(name);
            reply.bulk(value);
        });
    }

    private static void checkName(Call call) {
        if (!call.text(2).equals(NAME)) {
            throw Errors.of("No such master with that name");
        }
    }

    private static String hostOf(PeerAddress peer) {
        return peer.address().host();
    }

    private static String portOf(PeerAddress peer) {
        return Integer.toString(peer.address().port());
    }
}
