package dev.ebb.server.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Call;
import dev.ebb.commands.CallObserver;
import dev.ebb.commands.declaration.Flag;
import dev.ebb.keyspace.ChangeListener;
import dev.ebb.keyspace.Database;
import dev.ebb.keyspace.KeyEvent;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.store.KeyRecord;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** Checks in one process that no write leaves a key without the deadline of its rule, and checks its {@link Orders}. */
final class RuleAuditor implements CallObserver, ChangeListener {
    private static final Set<String> TAKE_ALL_KEYS = Set.of("flushall", "flushdb", "swapdb");

    private record Written(Database database, Slice key) {}

    private final List<Written> written = new ArrayList<>();
    private final Life life;
    private final Keyspace keyspace;
    private final Cluster cluster;

    RuleAuditor(Life life, Cluster cluster) {
        this.life = life;
        this.cluster = cluster;
        keyspace = life.keyspace();
    }

    void checkOrders() {
        if (cluster.hasRules() && !life.isLoading() && !life.hasLostData()) {
            boolean mayHaveLostSome = cluster.sightings().contains(Sighting.ORDER_EVICTED)
                    || !Collections.disjoint(cluster.effectiveWrites(), TAKE_ALL_KEYS);
            boolean hasAnyExpired = Orders.check(life, keyspace, 0, "", mayHaveLostSome);
            cluster.sightIf(hasAnyExpired && !mayHaveLostSome, Sighting.EXPIRED_ORDERS_ALL_FOUND);
        }
    }

    @Override
    public void changed(Database database, Slice key, KeyEvent event) {
        cluster.sightIf(event.equals(KeyEvent.EVICTED) && Orders.owns(key), Sighting.ORDER_EVICTED);
        // The expiry of a field or member is no write.
        if (!event.name().endsWith("expired")
                && keyspace.keyRules().of(key).ttlSeconds().isPresent()) {
            written.add(new Written(database, key.copy()));
        }
    }

    @Override
    public void starting(Call call) {
        written.clear();
    }

    @Override
    public void ran(Call call) {
        if (call.command().has(Flag.WRITE)
                && !keyspace.rules().isReplica()
                && !keyspace.rules().isApplying()) {
            written.forEach(each -> checkDeadline(call, each));
        }
        written.clear();
    }

    @Override
    public void retried(Call call) {
        ran(call);
    }

    private void checkDeadline(Call call, Written each) {
        KeyRecord record = new KeyRecord(keyspace.memory());
        if (each.database.table().find(each.key, record)) {
            assertThat(record.hasDeadline())
                    .as(
                            "rules: whether %s has a deadline on %s after %s",
                            each.key, life, call.command().name())
                    .isTrue();
            cluster.sightIf(!Orders.owns(each.key), Sighting.WRITE_UNDER_TTL_RULE);
        }
    }
}
