package dev.ebb.sharding.control;

import dev.ebb.consensus.setup.PeerAddress;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.sharding.context.ShardContext;
import dev.ebb.sharding.links.Message;
import dev.ebb.sharding.links.RefusedCall;
import dev.ebb.sharding.map.Line;
import dev.ebb.sharding.map.ShardMap;
import dev.ebb.sharding.state.ShardRecord;
import dev.ebb.sharding.state.Tenure;
import dev.ebb.sharding.users.UserCopy;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** How a group becomes a shard: it founds a cluster, or it is asked to join one. Only its leader does either. */
public final class Enrolment {
    private static final Logger LOG = LoggerFactory.getLogger(Enrolment.class);

    /** As long as the id of a node of Redis Cluster. */
    private static final int ID_BYTES = 20;

    private final ShardContext context;
    private final Tenure tenure;
    private final Provisioning provisioning;

    /** Names the latest call to join, so that a piece of an earlier attempt that arrives late changes nothing. */
    private String attempt = "";

    public Enrolment(ShardContext context, Tenure tenure, Replayer replayer, UserCopy userCopy) {
        this.context = context;
        this.tenure = tenure;
        provisioning = new Provisioning(context, tenure, replayer, userCopy);
    }

    /**
     * Makes this group shard 0 of a new cluster, with all slots and whatever keys it has.
     *
     * @throws RefusedCall if it cannot be that
     */
    public void found() {
        checkIsFree();
        for (Database database : context.keyspace().databases()) {
            if (database.index() != 0 && database.size() > 0) {
                throw new RefusedCall(
                        "it has keys in database " + database.index() + ", and a cluster has only database 0");
            }
        }
        String id = newId();
        ShardMap map = ShardMap.founded(newId(), id, context.group().members());
        tenure.change(ShardRecord.first(context.state().current(), id, map));
        LOG.info("This group becomes shard 0 of a new cluster");
    }

    /** Answers {@link Subject#JOIN} with its id, its members and a name for this attempt. It may be asked again, until the map has it. */
    public CompletableFuture<Line> join(Message call) {
        ShardMap map = ShardMap.read(call.words());
        checkIsFree();
        if (context.keyspace().size() > 0) {
            throw new RefusedCall("it has keys. Only the first shard of a cluster may bring its own");
        }
        ShardRecord earlier = context.state().current();
        if (earlier == null || !earlier.map().clusterId().equals(map.clusterId())) {
            tenure.change(ShardRecord.first(earlier, newId(), map));
            LOG.info("This group joins a cluster");
        }
        attempt = newId();
        return tenure.afterCommit(new Line()
                .add(tenure.record().id())
                .addTexts(context.group().members())
                .add(attempt));
    }

    /** Answers {@link Subject#PROVISION}, which comes after {@link #join}, and before the map has this group. */
    public CompletableFuture<Line> provision(Message call) {
        if (!call.words().text().equals(attempt)) {
            throw new RefusedCall("its leader has changed, or it has been asked to join again");
        }
        PeerAddress keeper = call.words().address();
        return provisioning
                .take(Provision.read(call.words(), call.payload()), keeper)
                .thenApply(taken -> new Line());
    }

    private void checkIsFree() {
        if (!context.member().state().isSeeded()) {
            throw new RefusedCall("it has yet to find that all its members run this release");
        }
        ShardRecord record = context.state().current();
        if (record != null
                && (record.map().find(record.id()).isPresent()
                        || !record.slots().with(record.incoming()).isEmpty())) {
            throw new RefusedCall("it is a shard of a cluster already");
        }
    }

    private String newId() {
        byte[] bytes = new byte[ID_BYTES];
        context.keyspace().random().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
