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
import dev.ebb.server.plugin.DurabilityCommand;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;

/** The commands that change who leads, and who is a member. */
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
        DurabilityCommand.FAILOVER.addTo(table, this::failover);
    }

    private void failover(Call call) {
        group.checkLeading();
        List<String> candidates = peers.others().stream().map(PeerAddress::name).toList();
        if (candidates.isEmpty()) {
            throw Errors.of("FAILOVER needs a follower, and this node is the only member of its group");
        }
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
        group.checkLeading();
        String name = memberNamedAt(call, 2);
        if (group.members().size() == 1) {
            throw Errors.of("the only member of a group cannot be removed");
        }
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

    private String memberNamedAt(Call call, int index) {
        return group.member(call.text(index) + ":" + call.text(index + 1))
                .orElseThrow(() -> Errors.of("no member has that host and port. CONSENSUS MEMBERS lists them"))
                .name();
    }
}
