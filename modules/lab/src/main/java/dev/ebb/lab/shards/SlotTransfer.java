package dev.ebb.lab.shards;

/** Slots that are to go from one shard to another. Shards are named by their numbers. */
public record SlotTransfer(Slots slots, int from, int to) {}
