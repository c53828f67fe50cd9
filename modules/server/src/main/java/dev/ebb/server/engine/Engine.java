package dev.ebb.server.engine;

import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.io.Disk;
import dev.ebb.base.io.Worker;
import dev.ebb.base.settings.Directives;
import dev.ebb.base.slots.SlotSet;
import dev.ebb.base.stats.Section;
import dev.ebb.base.stats.Statistics;
import dev.ebb.base.time.Chore;
import dev.ebb.base.time.Clock;
import dev.ebb.commands.Admission;
import dev.ebb.commands.CommandReplayer;
import dev.ebb.commands.CommandTable;
import dev.ebb.commands.Dispatcher;
import dev.ebb.commands.Executor;
import dev.ebb.commands.Pauses;
import dev.ebb.commands.Postponements;
import dev.ebb.commands.Restrictions;
import dev.ebb.commands.Wakeups;
import dev.ebb.commands.acl.AccessControl;
import dev.ebb.commands.admin.InfoCommands;
import dev.ebb.commands.admin.MemoryCommands;
import dev.ebb.commands.admin.SaveCommands;
import dev.ebb.commands.clients.ClientPause;
import dev.ebb.commands.clients.OtherClientCommands;
import dev.ebb.commands.connection.ConnectionCommands;
import dev.ebb.commands.declaration.Group;
import dev.ebb.commands.families.DataFamilies;
import dev.ebb.commands.families.Introspection;
import dev.ebb.commands.keys.DatabaseCommands;
import dev.ebb.commands.locks.ConnectionLocks;
import dev.ebb.commands.locks.LockCommands;
import dev.ebb.commands.pubsub.Broker;
import dev.ebb.commands.pubsub.Notifications;
import dev.ebb.commands.pubsub.PubSubCommands;
import dev.ebb.commands.streams.ExpiryEntries;
import dev.ebb.commands.tracking.Tracking;
import dev.ebb.commands.tracking.TrackingCommands;
import dev.ebb.commands.transactions.TransactionCommands;
import dev.ebb.commands.watching.LatencySpikes;
import dev.ebb.keyspace.Keyspace;
import dev.ebb.keyspace.compaction.Compactor;
import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.keyspace.eviction.Evictor;
import dev.ebb.keyspace.expiry.ActiveExpiry;
import dev.ebb.keyspace.streams.ProducerSweep;
import dev.ebb.keyspace.types.ValueTypes;
import dev.ebb.rdb.Loader;
import dev.ebb.rdb.RdbStore;
import dev.ebb.rdb.Snapshots;
import dev.ebb.replication.setup.SyncFiles;
import dev.ebb.scripting.eval.ScriptCache;
import dev.ebb.scripting.run.CommandAccess;
import java.util.List;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;

/** The core of a node, put together: the data, the commands and the RDB file. Clients, the AOF and replicas are added to it. */
public final class Engine implements AutoCloseable {
    private final Keyspace keyspace;
    private final CommandTable table = new CommandTable();
    private final ActiveExpiry expiry;
    private final Executor executor;
    private final Restrictions restrictions = new Restrictions();
    private final Pauses pauses;
    private final Admission admission;
    private final Wakeups wakeups;
    private final Postponements postponements;
    private final Evictor evictor;
    private final Dispatcher dispatcher;
    private final AccessControl access;
    private final Snapshots snapshots;
    private final Loader loader;
    private final RdbStore rdb;
    private final SyncFiles syncFiles;
    private final Broker broker;
    private final ScriptCache scripts;
    private final ConnectionLocks connectionLocks;
    private final Statistics statistics;
    private final List<Chore> chores;

    /** @param worker compresses and writes snapshots */
    public Engine(
            Clock clock,
            RandomGenerator random,
            RandomGenerator secrets,
            MemorySource memory,
            Disk disk,
            Worker worker,
            Directives directives,
            Statistics statistics) {
        this.statistics = statistics;
        keyspace = new Keyspace(ValueTypes.ALL, clock, random, secrets, memory, directives, statistics);
        keyspace.rules().onFirstStaleRead(StaleReadWarning::log);
        evictor = new Evictor(keyspace, directives, statistics);
        expiry = new ActiveExpiry(keyspace, directives, statistics);
        executor = new Executor(keyspace, table, directives, statistics);
        access = new AccessControl(table, executor, directives, statistics);
        pauses = new Pauses(keyspace.rules());
        admission = new Admission(table, keyspace, evictor, access, restrictions, pauses);
        wakeups = new Wakeups(admission, executor);
        postponements = new Postponements(pauses, keyspace::isCongested, executor.suspensions());
        dispatcher = new Dispatcher(table, admission, executor, wakeups, postponements);
        snapshots = new Snapshots(keyspace, disk, worker, directives);
        loader = new Loader(keyspace, statistics);
        rdb = new RdbStore(keyspace, disk, snapshots, directives, statistics);
        syncFiles = new SyncFiles(disk, worker, snapshots, loader, rdb, keyspace.buffers());
        LatencySpikes spikes = new LatencySpikes(clock, directives);
        ClientPause pause = new ClientPause(pauses, clock);
        Tracking tracking = new Tracking(executor, access::mayRead, directives, statistics);
        broker = new Broker(executor.pushes(), statistics);
        Notifications.install(keyspace, broker, directives);
        ExpiryEntries.install(keyspace, statistics);
        scripts = new ScriptCache(directives, statistics);
        Compactor compactor = new Compactor(keyspace, directives, statistics);
        connectionLocks = new ConnectionLocks(table, admission, executor);
        chores = List.of(
                loader,
                executor.suspensions(),
                pause,
                spikes.timed("expire-cycle", expiry),
                spikes.timed("eviction-cycle", evictor),
                tracking,
                executor.finishing(),
                unlessLoading(rdb),
                spikes.timed("snapshot", snapshots),
                connectionLocks,
                wakeups,
                postponements,
                unlessLoading(new ProducerSweep(keyspace)),
                spikes.timed("lazy-free", keyspace.reclaiming()),
                // Compaction pauses during a mass expiry, since it would move keys that are about to be deleted.
                unlessLoading(() -> expiry.isInBurst() ? Chore.IDLE : compactor.run()),
                keyspace.buffers(),
                keyspace.releasing());

        restrictions.add(
                Restrictions.Kind.LOADING, loader::isLoading, () -> "LOADING Redis is loading the dataset in memory");
        restrictions.add(Restrictions.Kind.DISK_FAILURE, rdb::refusesWrites, () -> SaveCommands.SAVE_FAILED);

        statistics.add(
                Section.CLUSTER,
                report -> report.flag("cluster_enabled", keyspace.slots().isSharded()));
        DataFamilies.addTo(table);
        Introspection.addTo(table, executor, spikes, directives, statistics);
        table.add(Group.CONNECTION, pause.all());
        table.add(
                Group.CONNECTION,
                new OtherClientCommands(executor, name -> access.users().find(name) != null).all());
        table.add(Group.CONNECTION, new TrackingCommands(tracking, executor).all());
        table.add(Group.PUBSUB, new PubSubCommands(broker).all());
        table.add(Group.CONNECTION, ConnectionCommands.all(access));
        new LockCommands(executor.blockedKeys(), connectionLocks).addTo(table);
        table.add(Group.TRANSACTIONS, new TransactionCommands(table, admission, executor, statistics).all());
        table.add(Group.SERVER, new InfoCommands(statistics).all());
        table.add(Group.SERVER, new MemoryCommands(compactor, statistics).all());
        table.add(Group.SERVER, new SaveCommands(rdb, snapshots).all());
        table.add(Group.SERVER, new DatabaseCommands(rdb, loader).all());
    }

    public Keyspace keyspace() {
        return keyspace;
    }

    public ActiveExpiry expiry() {
        return expiry;
    }

    public CommandTable table() {
        return table;
    }

    public Executor executor() {
        return executor;
    }

    public Evictor evictor() {
        return evictor;
    }

    public Dispatcher dispatcher() {
        return dispatcher;
    }

    public Admission admission() {
        return admission;
    }

    public Postponements postponements() {
        return postponements;
    }

    public Restrictions restrictions() {
        return restrictions;
    }

    public Pauses pauses() {
        return pauses;
    }

    public AccessControl access() {
        return access;
    }

    public Snapshots snapshots() {
        return snapshots;
    }

    public Loader loader() {
        return loader;
    }

    public Broker broker() {
        return broker;
    }

    public ScriptCache scripts() {
        return scripts;
    }

    public RdbStore rdb() {
        return rdb;
    }

    public SyncFiles syncFiles() {
        return syncFiles;
    }

    /** To be run every turn, in this order. */
    public List<Chore> chores() {
        return chores;
    }

    /**
     * Ends clients' ties to slots that this shard has released: their blocked commands, WATCHes, cached keys and
     * {@code CONNECTION} locks.
     */
    public void letGoOf(SlotSet released, IntFunction<String> redirection) {
        keyspace.announceRelease(released);
        executor.blockedKeys().redirect(released, redirection);
        connectionLocks.forgetAllIn(released);
    }

    public Replayer newReplayer() {
        return new CommandReplayer(table, admission, executor, wakeups, statistics);
    }

    public CommandAccess commandAccess() {
        return new CommandAccess(table, admission, restrictions, access, executor);
    }

    @Override
    public void close() {
        loader.cancel();
        keyspace.close();
    }

    /** Half-loaded data is not worth saving or compacting. */
    private Chore unlessLoading(Chore chore) {
        return () -> loader.isLoading() ? Chore.IDLE : chore.run();
    }
}
