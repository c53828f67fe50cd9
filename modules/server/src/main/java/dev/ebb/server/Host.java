package dev.ebb.server;

import dev.ebb.base.bytes.MemorySource;
import dev.ebb.base.io.Disk;
import dev.ebb.base.io.Worker;
import dev.ebb.base.time.Clock;
import dev.ebb.replication.link.Dialer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.random.RandomGenerator;

/**
 * All that a node takes from the world around it, so that a test or a simulation can supply another.
 *
 * @param random makes choices and ids, which clients see
 * @param secrets makes the keys of hash functions, which no client may be able to work out
 * @param workers gives a worker of its own for each name
 * @param dialer reaches a primary
 * @param port gives the one on which clients reach this node
 * @param pollSockets handles the sockets that are ready, with no wait and no other task, while a script runs too long
 */
public record Host(
        Clock clock,
        RandomGenerator random,
        RandomGenerator secrets,
        MemorySource memory,
        Disk disk,
        Function<String, Worker> workers,
        Dialer dialer,
        IntSupplier port,
        Runnable pollSockets) {}
