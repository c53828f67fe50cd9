package dev.ebb.sharding.backups;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.directory.ShardView;
import dev.ebb.sharding.links.Message;
import dev.ebb.sharding.links.RefusedCall;
import dev.ebb.sharding.links.ShardLinks;
import dev.ebb.sharding.links.Subject;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.Move;
import dev.ebb.sharding.map.Shard;
import dev.ebb.sharding.map.ShardMap;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.sharding.state.Tenure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A leader's part in bringing back a shard from a backup. The backup's slots may have moved since, so the shard serves
 * nothing at first. It asks the other shards for their records, in rounds, until one round allows a {@link Reconciliation}.
 */
public final class Restoration {
    private static final Logger LOG = LoggerFactory.getLogger(Restoration.class);
    private static final int ROUNDS_PER_TIMEOUT = 4;

    private final ShardContext context;
    private final Tenure tenure;

    /** The newest map that the last round found. It may list shards that the backup's map lacks. */
    private @Nullable ShardMap latestMap;

    private boolean isAsking;
    private long nextRoundMs = Long.MIN_VALUE;
    private String obstacle = "it has yet to ask the other shards";

    public Restoration(ShardContext context, Tenure tenure) {
        this.context = context;
        this.tenure = tenure;
    }

    /** Why a restored shard serves nothing yet. */
    public String obstacle() {
        return obstacle;
    }

    /** Answers {@link Subject#RECORD}. */
    public CompletableFuture<Line> answer(Message call) {
        return tenure.afterCommit(Line.of(new RecordReport(isUndecided(), tenure.record())));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The next round makes up for one that fails.
    public void advance() {
        if (!isUndecided() || isAsking || context.nowMs() < nextRoundMs) {
            return;
        }
        isAsking = true;
        Map<String, RecordReport> answers = new HashMap<>();
        List<CompletableFuture<?>> calls = new ArrayList<>();
        for (Shard shard : (latestMap == null ? tenure.record().map() : latestMap).shards()) {
            if (!shard.id().equals(tenure.record().id())) {
                membersOf(shard).forEach(member -> calls.add(ask(member, shard.id(), answers)));
            }
        }
        CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new)).whenComplete((all, failure) -> {
            isAsking = false;
            nextRoundMs = context.nowMs() + context.timeout().toMillis() / ROUNDS_PER_TIMEOUT;
            conclude(new Reconciliation(tenure.record(), answers));
        });
    }

    /**
     * Takes on the slots that the map gives this shard and that its backup lacked, with no keys, and gives their count.
     *
     * @throws RefusedCall if it cannot do so now
     */
    public CompletableFuture<Long> adoptMissingSlots() {
        ShardRecord record = context.state().current();
        if (record == null || record.knowsOfMove()) {
            throw new RefusedCall(record == null ? "this group is in no cluster" : "a move is under way");
        }
        SlotSet missing = missingSlots(record);
        if (context.table().sizeOf(missing) > 0) {
            throw new RefusedCall("old keys of these slots are still being deleted");
        }
        if (!missing.isEmpty()) {
            tenure.change(record.withSlots(record.slots().with(missing)));
            LOG.warn("Serving slots {} with none of the keys that they had", missing);
        }
        return tenure.afterCommit((long) missing.size());
    }

    private boolean isUndecided() {
        return context.state().isRestored() && tenure.isSettled();
    }

    /** Only the leader answers, and a shard that has been restored too does not announce which member that is. */
    private Stream<PeerAddress> membersOf(Shard shard) {
        Stream<PeerAddress> announced = context.directory().find(shard.id()).map(ShardView::members).stream()
                .flatMap(List::stream);
        return Stream.concat(shard.members().stream(), announced).distinct();
    }

    private CompletableFuture<?> ask(PeerAddress member, String shardId, Map<String, RecordReport> answers) {
        return context.links()
                .call(new ShardLinks.Callee(member, shardId), Subject.RECORD, new Line(), context.timeout())
                .thenAccept(answer -> answers.put(shardId, RecordReport.read(answer)));
    }

    private void conclude(Reconciliation round) {
        latestMap = round.map();
        String found = round.obstacle(context.group().members()).orElse(null);
        if (found == null) {
            resume(round.record());
        } else if (!found.equals(obstacle)) {
            obstacle = found;
            LOG.warn("This shard was restored from a backup, and serves nothing yet, as {}", found);
        }
    }

    private void resume(ShardRecord record) {
        if (tenure.isOver() || context.pausesAll()) {
            return;
        }
        tenure.change(record);
        LOG.info("This shard was restored from a backup, and goes on with slots [{}]", record.slots());
        SlotSet missing = missingSlots(record);
        if (!missing.isEmpty()) {
            LOG.warn("Slots {} came to this shard after its backup. They stay down until SHARDS ADOPT", missing);
        }
    }

    private static SlotSet missingSlots(ShardRecord record) {
        SlotSet given = record.map().slotsOf(record.id());
        Move move = record.move();
        if (move != null && move.equals(record.map().move())) {
            given = record.withSlots(given).entering(record.phase(), move).slots();
        }
        return given.without(record.slots());
    }
}
