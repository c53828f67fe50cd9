package dev.ebb.replication.replica;

/** A reason to close the link to the primary and try again. */
class SyncException extends Exception {
    SyncException(String message) {
        super(message);
    }
}
