package dev.ebb.lab.shards;

import dev.ebb.base.slots.SlotSet;

/** Slots that are to go from one shard to another. Shards are named by their numbers. */
public record SlotTransfer(SlotSet slots, int from, int to) {}
