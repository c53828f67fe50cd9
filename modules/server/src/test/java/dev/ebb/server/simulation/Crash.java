package dev.ebb.server.simulation;

/** Unwinds a server that has died in the middle of its work. Nothing in a server catches it. */
public final class Crash extends Error {
    Crash() {
        super(null, null, false, false);
    }
}
