package dev.ebb.consensus.commands;

import static dev.ebb.commands.declaration.Flag.ADMIN;
import static dev.ebb.commands.declaration.Flag.DANGEROUS;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.NO_MULTI;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;
import static java.util.function.Predicate.not;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Errors;
import dev.ebb.commands.Suspension;
import dev.ebb.commands.declaration.Group;
import dev.ebb.consensus.members.Contact;
import dev.ebb.consensus.members.Fitness;
import dev.ebb.consensus.members.MemberReport;
import dev.ebb.consensus.members.PeerMonitor;
import dev.ebb.consensus.raft.Failures;
import dev.ebb.consensus.raft.Raft;
import dev.ebb.consensus.roles.HandOver;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.replication.link.Address;
import dev.ebb.resp.RespWriter;
import dev.ebb.server.plugin.DurabilityCommand;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;

/** Running the group, and what the commands of replication mean in one. */
public final class GroupCommands {
    private static final int MIN_MEMBERS = 2;

    private final GroupView group;
    private final PeerMonitor peers;
    private final HandOver handOver;
    private final Raft raft;
    private final Executor loop;

    public GroupCommands(GroupView group, PeerMonitor peers, HandOver handOver, Raft raft, Executor loop) {
        this.group = group;
        this.peers = peers;
        this.handOver = handOver;
        this.raft = raft;
        this.loop = loop;
    }

    public void addTo(CommandTable table) {
        table.add(
                Group.SERVER,
                List.of(
                        Command.of("CONSENSUS|MEMBERS")
                                .summary("Lists the group's members, as host:port:raftport.")
                                .flags(NOSCRIPT, LOADING, STALE, DANGEROUS, UNGATED)
                                .handler(call -> call.reply()
                                        .strings(group.members().stream()
                                                .map(PeerAddress::toString)
                                                .toList())),
                        Command.of("CONSENSUS|REMOVE host port")
                                .summary("Takes a member out of the group.")
                                .flags(ADMIN, NOSCRIPT, NO_MULTI, UNGATED)
                                .handler(this::remove)));
        DurabilityCommand.ROLE.addTo(table, this::role);
        DurabilityCommand.FAILOVER.addTo(table, this::failover);
        DurabilityCommand.WAIT.addTo(table, call -> call.reply().integer(copiesAfter(call)));
        DurabilityCommand.WAITAOF.addTo(table, this::waitaof);
    }

    private void role(Call call) {
        RespWriter reply = call.reply();
        if (group.isLeading()) {
            List<PeerAddress> followers = group.liveFollowers().stream()
                    .flatMap(name -> group.member(name).stream())
                    .toList();
            reply.array(3);
            reply.bulk("master");
            reply.integer(group.appliedIndex());
            reply.array(followers.size());
            followers.forEach(peer -> reply.strings(List.of(
                    peer.address().host(),
                    Integer.toString(peer.address().port()),
                    Long.toString(raft.committedIndexOf(peer.name())))));
            return;
        }
        Optional<Address> leader = group.leader().map(PeerAddress::address);
        reply.array(5);
        reply.bulk("slave");
        reply.bulk(leader.map(Address::host).orElse("?"));
        reply.integer(leader.map(Address::port).orElse(0));
        reply.bulk(group.isInStep() ? "connected" : "connect");
        reply.integer(group.appliedIndex());
    }

    private void failover(Call call) {
        checkLeading();
        List<String> candidates = peers.others().stream().map(PeerAddress::name).toList();
        Duration patience = HandOver.USUAL_PATIENCE;
        for (int i = 1; i < call.size(); i++) {
            switch (call.keyword(i)) {
                case "to" -> {
                    candidates = List.of(memberNamedAt(call, i + 1));
                    i += 2;
                }
                case "timeout" ->
                    patience = Duration.ofMillis(
                            call.integer(++i, 1, Integer.MAX_VALUE, "FAILOVER timeout must be greater than 0"));
                case "force", "abort" ->
                    throw Errors.of(
                            "FAILOVER in a consensus group takes neither FORCE nor ABORT: it loses nothing, and gives up by itself");
                default -> throw Errors.syntax();
            }
        }
        String heir = fittestOf(candidates);
        Duration limit = patience;
        call.afterwards(() -> handOver.begin(heir, limit));
        call.reply().ok();
    }

    private String fittestOf(List<String> candidates) {
        return peers.heirs().stream()
                .filter(candidates::contains)
                .findFirst()
                .orElseThrow(() -> Errors.of("FAILOVER needs a follower that is fit to lead: "
                        + candidates.stream().map(this::whyUnfit).collect(Collectors.joining(", and "))));
    }

    private String whyUnfit(String name) {
        if (name.equals(group.self().name())) {
            return name + " leads already";
        }
        return name + " "
                + peers.recentContact(name)
                        .map(Contact::report)
                        .map(MemberReport::fitness)
                        .filter(fitness -> fitness != Fitness.FIT)
                        .map(Fitness::predicate)
                        .orElse("does not answer");
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes both outcomes.
    private void remove(Call call) {
        checkLeading();
        String name = memberNamedAt(call, 2);
        if (name.equals(group.self().name())) {
            throw Errors.of("the leader cannot remove itself. Send FAILOVER first");
        }
        if (group.members().size() <= MIN_MEMBERS) {
            throw Errors.of("a group needs at least " + MIN_MEMBERS + " members");
        }
        List<PeerAddress> members = group.members();
        List<PeerAddress> rest =
                members.stream().filter(member -> !member.name().equals(name)).toList();
        long live = 1 + group.liveFollowers().stream().filter(not(name::equals)).count();
        if (live <= rest.size() / 2) {
            throw Errors.of("only " + live + " of the " + rest.size()
                    + " members that would be left can be heard, which is no majority. Remove a silent one first");
        }
        Suspension waiting = call.suspend();
        raft.changeMembers(group.self(), members, rest)
                .whenCompleteAsync(
                        (result, failure) -> waiting.resume(reply -> {
                            if (failure == null) {
                                reply.ok();
                            } else {
                                reply.error("ERR the member may not have been removed: " + Failures.reason(failure));
                            }
                        }),
                        loop);
    }

    private void waitaof(Call call) {
        long copies = copiesAfter(call);
        call.reply().array(2);
        call.reply().integer(1);
        call.reply().integer(copies);
    }

    /** Its reply passes the gate, by when a majority has synced all earlier writes: the leader, and so many followers. */
    private long copiesAfter(Call call) {
        checkLeading();
        for (int i = 1; i < call.size(); i++) {
            call.integer(i);
        }
        return group.members().size() / 2;
    }

    private String memberNamedAt(Call call, int index) {
        return group.member(call.text(index) + ":" + call.text(index + 1))
                .orElseThrow(() -> Errors.of("no member has that host and port. CONSENSUS MEMBERS lists them"))
                .name();
    }

    private void checkLeading() {
        if (!group.isLeading()) {
            throw Errors.of("only the leader takes this command, and that is "
                    + Objects.toString(group.leaderName(), "nobody just now"));
        }
    }
}
