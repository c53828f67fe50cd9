package dev.ebb.consensus.roles;

import dev.ebb.consensus.log.Mark;
import java.util.concurrent.CompletableFuture;

/**
 * A moment at which the keyspace holds whole batches and nothing else.
 *
 * @param sequence of the last batch's last entry
 * @param commit completes, on the server's thread, if and when that has committed
 */
public record Cut(long sequence, CompletableFuture<Mark> commit) {}
