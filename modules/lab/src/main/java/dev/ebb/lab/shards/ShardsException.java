package dev.ebb.lab.shards;

import java.io.IOException;

/** Why something cannot be done to a sharded cluster, in words for the user. Trying again at once would not help. */
public final class ShardsException extends IOException {
    private static final long serialVersionUID = 1;

    ShardsException(String message) {
        super(message);
    }
}
