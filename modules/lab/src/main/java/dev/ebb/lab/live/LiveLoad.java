package dev.ebb.lab.live;

import dev.ebb.lab.history.Findings;
import dev.ebb.lab.history.History;
import java.io.IOException;

/** A variant's clients, their keys and their judge. The methods are called in the order that they stand in. */
public interface LiveLoad {
    /** Tries each command that the clients will send, so that a missing right shows before the operator acts. */
    void prepare() throws IOException;

    void start();

    /** Waits for each client to finish its step. */
    void stop();

    /** Whether the history alone cannot show a violation. */
    default boolean needsReadBack() {
        return false;
    }

    /** Records what is left of the writes, if the judge needs that. */
    default void readBack() throws IOException {}

    Findings judge(History history);

    /** After a violation, whether evicted keys would look the same. */
    default boolean couldBeEviction() {
        return false;
    }
}
