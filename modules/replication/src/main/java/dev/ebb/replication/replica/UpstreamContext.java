package dev.ebb.replication.replica;

import dev.ebb.keyspace.effects.Replayer;
import dev.ebb.replication.link.Dialer;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;

/**
 * What a server needs in order to follow a primary.
 *
 * @param replayer one that nothing else uses, as it remembers the stream's database between links
 * @param listeningPort the port that this server tells its primary
 * @param isHeld while this is true, nothing is taken from the primary
 */
public record UpstreamContext(Dialer dialer, Replayer replayer, IntSupplier listeningPort, BooleanSupplier isHeld) {}
