package dev.ebb.server;

import dev.ebb.keyspace.time.Clock;
import dev.ebb.rdb.io.Disk;
import dev.ebb.rdb.io.Worker;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * All that a node takes from the world around it, so that a test or a simulation can supply another.
 *
 * @param workers gives a worker of its own for each name
 */
public record Host(Clock clock, RandomGenerator random, Disk disk, Function<String, Worker> workers) {}
