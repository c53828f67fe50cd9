package dev.ebb.sharding.directory;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.base.time.Clock;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.sharding.map.Move;
import dev.ebb.sharding.map.Shard;
import dev.ebb.sharding.state.MovePhase;
import dev.ebb.sharding.state.ShardRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which shard has each slot, and who leads it, as far as this node knows. Redirections and CLUSTER SLOTS both come from
 * here, so they agree, and every slot has exactly one shard.
 *
 * <p>It starts from the node's copy of the map. A shard that has gained slots since then says so itself, and of two such
 * claims the one with the higher epoch is the later. Of a shard's announcements, that of the highest term counts.
 */
public final class Directory {
    /** After so many election time-outs of silence a shard counts as down. */
    private static final int SILENT_TIMEOUTS = 3;

    private record Heard(Announcement announcement, long atMs) {}

    private record Claim(String shardId, SlotSet slots, long epoch) {}

    private final Map<String, Heard> heard = new LinkedHashMap<>();

    /** When this node first found each shard in its map. */
    private final Map<String, Long> listedAtMs = new LinkedHashMap<>();

    private final Clock clock;
    private final long silenceMs;
    private @Nullable ShardRecord own;
    private @Nullable PeerAddress ownLeader;

    /** Null when it has to be worked out again. */
    private @Nullable List<ShardView> shards;

    public Directory(Clock clock, Duration electionTimeout) {
        this.clock = clock;
        silenceMs = SILENT_TIMEOUTS * electionTimeout.toMillis();
    }

    /** @param leader of this node's own group, which Raft knows sooner than any announcement. Null in an election. */
    public void follow(@Nullable ShardRecord settled, @Nullable PeerAddress leader) {
        if (own != null
                && settled != null
                && !own.map().clusterId().equals(settled.map().clusterId())) {
            heard.clear();
        }
        if (settled != null) {
            settled.map().shards().forEach(shard -> listedAtMs.putIfAbsent(shard.id(), clock.monotonicMs()));
        }
        own = settled;
        ownLeader = leader;
        shards = null;
    }

    /**
     * Records an announcement, unless a newer one is known. After a shard has been silent, even a lower term is
     * accepted, because a shard that is restored from a backup counts its terms anew.
     */
    public void take(Announcement announcement) {
        String id = announcement.shardId();
        Announcement last = latest(id).orElse(null);
        if (last != null && announcement.isOlderThan(last) && isAnswering(id)) {
            return;
        }
        heard.put(id, new Heard(announcement, clock.monotonicMs()));
        if (last == null || !last.routesLike(announcement)) {
            shards = null;
        }
    }

    public Optional<Announcement> latest(String shardId) {
        return Optional.ofNullable(heard.get(shardId)).map(Heard::announcement);
    }

    /** How far the source of this move has come, by its latest announcement. */
    public ExportProgress progressOf(Move move) {
        return latest(move.source())
                .map(said -> said.figures().export())
                .filter(export -> export.move() == move.number())
                .orElse(ExportProgress.NONE);
    }

    /** Whether a leader of that shard has been heard of lately. */
    public boolean isAnswering(String shardId) {
        Heard last = heard.get(shardId);
        return last != null && clock.monotonicMs() - last.atMs < silenceMs;
    }

    /** Whether that shard is silent, though it has had the time to be heard. */
    public boolean isDown(String shardId) {
        long nowMs = clock.monotonicMs();
        return !isAnswering(shardId) && nowMs - listedAtMs.getOrDefault(shardId, nowMs) >= silenceMs;
    }

    /** In the order of their numbers. It is empty until this node's group joins a cluster. */
    public List<ShardView> shards() {
        if (shards == null) {
            shards = own == null ? List.of() : workOut(own);
        }
        return shards;
    }

    public Optional<ShardView> find(String shardId) {
        return shards().stream().filter(shard -> shard.id().equals(shardId)).findFirst();
    }

    public @Nullable ShardView ownerOf(int slot) {
        for (ShardView shard : shards()) {
            if (shard.slots().contains(slot)) {
                return shard;
            }
        }
        return null;
    }

    private List<ShardView> workOut(ShardRecord record) {
        Map<String, ShardView> views = new LinkedHashMap<>();
        for (Shard shard : record.map().shards()) {
            views.put(shard.id(), viewOf(record, shard.id(), shard.members(), shard.slots()));
        }
        for (Claim claim : claimsAfterMap(record)) {
            // The map may not have its shard yet.
            latest(claim.shardId)
                    .ifPresent(said -> views.putIfAbsent(
                            claim.shardId, viewOf(record, claim.shardId, said.members(), SlotSet.NONE)));
            if (views.containsKey(claim.shardId)) {
                views.replaceAll((id, view) -> view.withSlots(
                        id.equals(claim.shardId)
                                ? view.slots().with(claim.slots)
                                : view.slots().without(claim.slots)));
            }
        }
        return List.copyOf(views.values());
    }

    /**
     * The claims to slots that are newer than the map, in the order of their epochs. If this shard has just released
     * slots, it claims them on behalf of the target, which may not have heard of the release yet.
     */
    private List<Claim> claimsAfterMap(ShardRecord record) {
        List<Claim> claims = new ArrayList<>();
        heard.forEach((id, last) -> claims.add(new Claim(id, last.announcement.slots(), last.announcement.epoch())));
        claims.add(new Claim(record.id(), record.slots(), record.epoch()));
        Move move = record.move();
        if (move != null && record.phase() == MovePhase.RELEASED) {
            claims.add(new Claim(move.target(), move.slots(), move.number()));
        }
        return claims.stream()
                .filter(claim -> claim.epoch > record.map().lastMove())
                .sorted(Comparator.comparingLong(Claim::epoch))
                .toList();
    }

    private ShardView viewOf(ShardRecord record, String id, List<PeerAddress> mappedMembers, SlotSet slots) {
        Optional<Announcement> said = latest(id);
        List<PeerAddress> members = said.map(Announcement::members).orElse(mappedMembers);
        PeerAddress leader = ownLeader != null && id.equals(record.id())
                ? ownLeader
                : said.map(Announcement::leader).orElse(members.get(0));
        return new ShardView(
                id, members, leader, slots, said.map(Announcement::epoch).orElse(0L));
    }
}
