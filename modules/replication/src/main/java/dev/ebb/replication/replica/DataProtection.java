package dev.ebb.replication.replica;

import dev.ebb.base.stats.Report;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.replication.history.DataOrigin;
import dev.ebb.replication.link.Address;
import dev.ebb.replication.setup.ReplicationSettings;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code replica-protect-data}: decides whether a full sync may replace this replica's data. */
final class DataProtection {
    private static final Logger LOG = LoggerFactory.getLogger(DataProtection.class);

    private final Keyspace keyspace;
    private final DataOrigin origin;
    private final ReplicationSettings settings;
    private boolean waived;
    private boolean refused;

    DataProtection(Keyspace keyspace, DataOrigin origin, ReplicationSettings settings) {
        this.keyspace = keyspace;
        this.origin = origin;
        this.settings = settings;
    }

    /** An operator has named this primary in REPLICAOF, which means that its data is wanted. */
    void waiveUntilInSync() {
        waived = true;
        refused = false;
    }

    void inSyncWith(String primaryOrigin) {
        origin.adopt(primaryOrigin);
        waived = false;
        refused = false;
    }

    /** After a refusal there is no point in dialing: each try would cost the primary a snapshot. */
    boolean hasRefused() {
        return refused && settings.protectsData();
    }

    void checkFullSync(Address primary, String primaryOrigin) throws SyncException {
        if (waived || !settings.protectsData() || keyspace.isEmpty()) {
            return;
        }
        if (origin.isForeign(primaryOrigin)) {
            refused = true;
            throw new SyncException("it started with no data, and replica-protect-data keeps the " + keyspace.size()
                    + " keys here from being replaced. To replace them, send REPLICAOF " + primary.host() + " "
                    + primary.port() + "; to keep them, REPLICAOF NO ONE");
        }
        if (primaryOrigin.equals(DataOrigin.UNKNOWN)) {
            LOG.warn("replica-protect-data cannot tell whether {} started with no data, and takes its sync", primary);
        }
    }

    void report(Report report) {
        if (hasRefused()) {
            report.field("master_sync_refused", "primary-started-empty");
        }
    }
}
