package dev.ebb.server;

import dev.ebb.keyspace.time.Clock;
import dev.ebb.rdb.io.Disk;
import dev.ebb.rdb.io.Worker;
import dev.ebb.replication.link.Dialer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.random.RandomGenerator;

/**
 * All that a node takes from the world around it, so that a test or a simulation can supply another.
 *
 * @param workers gives a worker of its own for each name
 * @param dialer reaches a primary
 * @param port gives the one on which clients reach this node
 */
public record Host(
        Clock clock,
        RandomGenerator random,
        Disk disk,
        Function<String, Worker> workers,
        Dialer dialer,
        IntSupplier port) {}
