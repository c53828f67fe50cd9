package dev.ebb.consensus.setup;

/** The values of {@code consensus-acknowledge}: who must have a write before its reply leaves. */
public enum Acknowledge {
    MAJORITY,
    LEADER
}
