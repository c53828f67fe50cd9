package dev.ebb.server.lifecycle;

/** Unwinds a running script when the server is told to stop in the middle of it. No script or handler catches it. */
public final class Halt extends Error {
    public Halt() {
        super(null, null, false, false);
    }
}
