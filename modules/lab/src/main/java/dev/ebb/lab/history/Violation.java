package dev.ebb.lab.history;

/** @param what the violation in plain words, as in "an acknowledged write was lost" */
public record Violation(Event event, String what) {}
