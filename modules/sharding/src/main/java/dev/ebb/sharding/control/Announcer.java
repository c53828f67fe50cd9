package dev.ebb.sharding.control;

import static java.util.Objects.requireNonNull;

import dev.ebb.consensus.commands.GroupView;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.directory.Announcement;
import dev.ebb.sharding.directory.ShardView;
import dev.ebb.sharding.links.ShardLinks;
import dev.ebb.sharding.links.Subject;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.ShardMap;
import dev.ebb.sharding.moves.MoveSource;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.sharding.state.Tenure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells every node of the cluster that this node leads its shard, and what the shard owns: twice in an election time-out,
 * and at once when that changes. Nothing is relayed. Shard 0's leader answers with the map, if the shard's copy is old.
 */
public final class Announcer {
    private static final int ROUNDS_PER_TIMEOUT = 2;

    private final ShardContext context;
    private final Tenure tenure;
    private final MoveSource source;
    private @Nullable Announcement last;
    private int lastShardCount;
    private long nextRoundMs = Long.MIN_VALUE;

    public Announcer(ShardContext context, Tenure tenure, MoveSource source) {
        this.context = context;
        this.tenure = tenure;
        this.source = source;
    }

    public void advance() {
        ShardRecord record = context.state().settled();
        if (record == null || !tenure.leader().hasCommitted()) {
            return;
        }
        boolean isDue = context.nowMs() >= nextRoundMs;
        if (!isDue
                && last != null
                && last.revision() == record.revision()
                && last.usersDigest().equals(usersDigest())) {
            return;
        }
        Announcement now = describe(record);
        context.directory().take(now);
        List<ShardView> shards = context.directory().shards();
        if (isDue || isNews(now, record) || shards.size() != lastShardCount) {
            nextRoundMs = context.nowMs() + context.timeout().toMillis() / ROUNDS_PER_TIMEOUT;
            Line words = Line.of(now);
            shards.forEach(shard -> shard.members().forEach(member -> announceTo(words, member, shard.id())));
        }
        last = now;
        lastShardCount = shards.size();
    }

    /**
     * Brings copies of the map up to date, on hearing another leader's announcement. On shard 0 it returns the map if
     * the other leader's copy is old. On any other shard it announces itself to shard 0 if its own copy is old, and
     * gets the map in the answer.
     */
    public @Nullable ShardMap hear(Announcement heard) {
        ShardRecord record = requireNonNull(context.state().settled());
        ShardMap map = record.map();
        if (last != null && heard.shardId().equals(map.keeper().id()) && heard.mapEpoch() > map.epoch()) {
            announceTo(Line.of(last), heard.leader(), heard.shardId());
        }
        return record.keepsMap() && heard.mapEpoch() < map.epoch() ? map : null;
    }

    private boolean isNews(Announcement now, ShardRecord record) {
        if (last == null || !now.routesLike(last)) {
            return true;
        }
        return record.keepsMap()
                && (now.mapEpoch() != last.mapEpoch() || !now.usersDigest().equals(last.usersDigest()));
    }

    private String usersDigest() {
        return context.member().state().usersDigest();
    }

    private Announcement describe(ShardRecord record) {
        GroupView group = context.group();
        List<PeerAddress> members = group.members();
        List<String> followers = group.liveFollowers();
        Announcement.Figures figures = new Announcement.Figures(
                context.table().sizeOf(record.slots()),
                context.keyspace().memory().usedBytes(),
                group.appliedIndex(),
                source.progress());
        return new Announcement(
                record.id(),
                tenure.leader().term(),
                record.revision(),
                group.self(),
                // A node that has just found its log damaged knows no members.
                members.isEmpty() ? List.of(group.self()) : members,
                members.stream()
                        .filter(member -> member.equals(group.self()) || followers.contains(member.name()))
                        .toList(),
                record.slots(),
                record.epoch(),
                record.map().epoch(),
                usersDigest(),
                figures);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The next round makes up for a call that fails.
    private void announceTo(Line words, PeerAddress node, String shardId) {
        if (!node.equals(context.group().self())) {
            context.links()
                    .call(new ShardLinks.Callee(node, shardId), Subject.ANNOUNCE, words, context.timeout())
                    .thenAccept(answer -> learn(answer.optional(ShardMap::read)));
        }
    }

    private void learn(@Nullable ShardMap map) {
        if (map == null || tenure.isOver() || context.pausesAll()) {
            return;
        }
        ShardRecord record = tenure.record();
        if (map.clusterId().equals(record.map().clusterId())
                && map.epoch() > record.map().epoch()) {
            tenure.change(record.withMap(map));
        }
    }
}
