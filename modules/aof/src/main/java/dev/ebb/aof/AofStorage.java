package dev.ebb.aof;

import dev.ebb.base.io.Disk;
import dev.ebb.base.io.Worker;
import dev.ebb.rdb.Loader;
import dev.ebb.rdb.Snapshots;

/**
 * What the AOF reaches its files through.
 *
 * @param background the worker that writes the snapshots: removing a base must not overtake writing it
 * @param syncer a worker of the AOF's own, so that no reply waits behind a snapshot
 */
public record AofStorage(Disk disk, Snapshots snapshots, Loader loader, Worker background, Worker syncer) {}
