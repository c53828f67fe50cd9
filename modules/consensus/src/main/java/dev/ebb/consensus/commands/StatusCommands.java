package dev.ebb.consensus.commands;

import static dev.ebb.commands.declaration.Flag.DANGEROUS;
import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.declaration.Group;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.consensus.status.GroupStatus;
import dev.ebb.consensus.status.MemberStatus;
import dev.ebb.replication.link.Address;
import dev.ebb.resp.RespWriter;
import dev.ebb.server.plugin.DurabilityCommand;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** CONSENSUS STATUS and ROLE. Any member answers them, whatever its state. */
public final class StatusCommands {
    private final GroupView group;
    private final Supplier<List<String>> differingSettings;

    public StatusCommands(GroupView group, Supplier<List<String>> differingSettings) {
        this.group = group;
        this.differingSettings = differingSettings;
    }

    public void addTo(CommandTable table) {
        table.add(
                Group.SERVER,
                List.of(Command.of("CONSENSUS|STATUS")
                        .summary("Shows how each member is doing, as this one sees it.")
                        .flags(NOSCRIPT, LOADING, STALE, DANGEROUS, UNGATED)
                        .handler(this::status)));
        DurabilityCommand.ROLE.addTo(table, this::role);
    }

    private void status(Call call) {
        GroupStatus status = group.survey();
        RespWriter reply = call.reply();
        reply.map(7);
        field(reply, "self").bulk(status.self().name());
        field(reply, "leader")
                .bulkOrNil(
                        Optional.ofNullable(group.leaderName()).map(Slice::of).orElse(null));
        field(reply, "term").integer(group.term());
        field(reply, "obstacle").bulkOrNil(group.obstacle().map(Slice::of).orElse(null));
        field(reply, "damaged-folders")
                .strings(status.members().stream()
                        .filter(MemberStatus::hasDamagedFolder)
                        .map(MemberStatus::name)
                        .toList());
        field(reply, "differing-settings").strings(differingSettings.get());
        field(reply, "members").array(status.members().size());
        status.members().forEach(member -> describe(reply, member));
    }

    private static void describe(RespWriter reply, MemberStatus member) {
        reply.map(5);
        field(reply, "name").bulk(member.name());
        field(reply, "role").bulk(member.role());
        field(reply, "state").bulk(member.state());
        field(reply, "lag").integer(member.lagEntries());
        field(reply, "last-contact-ms").integer(member.lastContactMs());
    }

    /** Writes the name. The caller writes the value. */
    private static RespWriter field(RespWriter reply, String name) {
        reply.bulk(name);
        return reply;
    }

    private void role(Call call) {
        RespWriter reply = call.reply();
        if (group.isLeading()) {
            List<MemberStatus> followers = group.survey().fitFollowers();
            reply.array(3);
            reply.bulk("master");
            reply.integer(group.appliedIndex());
            reply.array(followers.size());
            followers.forEach(follower ->
                    reply.strings(List.of(follower.host(), follower.port(), Long.toString(follower.appliedIndex()))));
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
}
