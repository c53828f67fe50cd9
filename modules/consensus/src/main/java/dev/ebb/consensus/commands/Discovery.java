package dev.ebb.consensus.commands;

import static dev.ebb.commands.declaration.Flag.LOADING;
import static dev.ebb.commands.declaration.Flag.NOSCRIPT;
import static dev.ebb.commands.declaration.Flag.STALE;
import static dev.ebb.commands.declaration.Flag.UNGATED;

import dev.ebb.commands.Call;
import dev.ebb.commands.Command;
import dev.ebb.commands.Errors;
import dev.ebb.consensus.status.GroupStatus;
import dev.ebb.consensus.status.MemberStatus;
import dev.ebb.resp.RespWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Answers as a Sentinel would, so that clients find the leader with none running. Every member plays one.
 *
 * <p>A member that knows no leader has to send each client on to the next member, and they differ in what does that:
 *
 * <ul>
 *   <li>Redisson gives up after a nil, and goes on after an error, as Jedis and ioredis do. To get as far as asking,
 *       it needs the {@link RedissonDetour}.
 *   <li>redis-py asks for MASTERS. It gives up after an error, and goes on after an empty list.
 *   <li>Lettuce goes on after no answer of any kind, which is why there is a {@link LettuceDetour}.
 * </ul>
 */
public final class Discovery {
    /** What clients call the group. */
    static final String NAME = "ebb";

    private final GroupView group;

    public Discovery(GroupView group) {
        this.group = group;
    }

    public List<Command.Declaration> commands() {
        return List.of(
                declare(
                        "GET-MASTER-ADDR-BY-NAME name",
                        "Returns the leader's host and port.",
                        Discovery::leaderAddress),
                declare("MASTER name", "Describes the leader.", this::master),
                declare("MASTERS", "Describes the leader, in a list.", this::masters),
                declare("REPLICAS name", "Describes the followers.", Discovery::replicas),
                declare("SLAVES name", "An older name for REPLICAS.", Discovery::replicas),
                declare(
                        "SENTINELS name",
                        "Describes the other members, which answer as this one does.",
                        Discovery::sentinels));
    }

    private Command.Declaration declare(String usage, String summary, BiConsumer<Call, GroupStatus> handler) {
        return Command.of("SENTINEL|" + usage)
                .summary(summary)
                .flags(NOSCRIPT, LOADING, STALE, UNGATED)
                .handler(call -> handler.accept(call, group.survey()));
    }

    private static void leaderAddress(Call call, GroupStatus status) {
        if (call.text(2).equals(NAME)) {
            MemberStatus leader = leaderIn(status);
            call.reply().strings(List.of(leader.host(), leader.port()));
        } else {
            call.reply().nilArray();
        }
    }

    private void master(Call call, GroupStatus status) {
        checkName(call);
        write(call.reply(), asMaster(leaderIn(status), status));
    }

    private void masters(Call call, GroupStatus status) {
        writeAll(call.reply(), status.leader().map(leader -> asMaster(leader, status)).stream());
    }

    private static void replicas(Call call, GroupStatus status) {
        checkName(call);
        MemberStatus leader = leaderIn(status);
        writeAll(call.reply(), status.followers().stream().map(follower -> asReplica(follower, leader)));
    }

    /**
     * Redisson forgets each Sentinel that is flagged {@code s_down}. A member that knows no leader may itself be the
     * one that is cut off, so it flags nobody.
     */
    private static void sentinels(Call call, GroupStatus status) {
        checkName(call);
        boolean canJudge = status.leader().isPresent();
        writeAll(
                call.reply(),
                status.members().stream()
                        .filter(member -> !member.equals(status.self()))
                        .map(member -> describe(member, "sentinel", canJudge && member.isSilent())));
    }

    private Map<String, String> asMaster(MemberStatus leader, GroupStatus status) {
        int size = status.members().size();
        Map<String, String> fields = describe(leader, "master", false);
        fields.put("name", NAME);
        fields.put("config-epoch", Long.toString(group.term()));
        fields.put("num-slaves", Integer.toString(size - 1));
        fields.put("num-other-sentinels", Integer.toString(size - 1));
        fields.put("quorum", Integer.toString(size / 2 + 1));
        return fields;
    }

    /** {@code s_down} is the one flag that keeps every client from reading there, so it marks the unfit too. */
    private static Map<String, String> asReplica(MemberStatus follower, MemberStatus leader) {
        Map<String, String> fields = describe(follower, "slave", !follower.isFit());
        fields.put("master-link-status", follower.isFit() ? "ok" : "err");
        fields.put("master-host", leader.host());
        fields.put("master-port", leader.port());
        fields.put("slave-repl-offset", Long.toString(follower.appliedIndex()));
        return fields;
    }

    private static Map<String, String> describe(MemberStatus member, String role, boolean isDown) {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("name", member.name());
        fields.put("ip", member.host());
        fields.put("port", member.port());
        fields.put("flags", isDown ? "s_down," + role : role);
        fields.put("role-reported", role);
        return fields;
    }

    private static void writeAll(RespWriter reply, Stream<Map<String, String>> descriptions) {
        List<Map<String, String>> all = descriptions.toList();
        reply.array(all.size());
        all.forEach(fields -> write(reply, fields));
    }

    private static void write(RespWriter reply, Map<String, String> fields) {
        reply.map(fields.size());
        fields.forEach((name, value) -> {
            reply.bulk(name);
            reply.bulk(value);
        });
    }

    private static MemberStatus leaderIn(GroupStatus status) {
        return status.leader().orElseThrow(() -> Errors.of("this member knows no leader just now. Ask another"));
    }

    private static void checkName(Call call) {
        if (!call.text(2).equals(NAME)) {
            throw Errors.of("No such master with that name");
        }
    }
}
