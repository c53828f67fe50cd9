package dev.ebb.replication.replica;

/** Part of the stream could not be applied, so the data no longer follows from it. */
final class DivergedException extends SyncException {
    DivergedException(String problem) {
        super(problem);
    }
}
