package dev.ebb.lab.cluster;

/** Why a cluster could not do what was asked, in words for the user. */
public final class ClusterException extends RuntimeException {
    ClusterException(String message) {
        super(message);
    }
}
