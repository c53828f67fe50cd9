package dev.ebb.consensus.log;

import java.io.IOException;
import java.util.Map;
import java.util.Optional;

/**
 * State that a plug-in changes through effects of its own. It is not stored in keys, so snapshots carry it in their
 * header.
 */
public interface LoggedState {
    /** Goes back to the start of the log. */
    void clear();

    void writeTo(Map<String, String> header);

    /** @throws IOException if the header holds state that this node cannot take on, so that it must serve nothing */
    void readFrom(Map<String, String> header) throws IOException;

    /** Comes after {@link #readFrom}, if that snapshot is the file from which the group was founded. */
    default void noteFounding() {}

    /** Why this node lacks a command that the log has, if this state knows. The name is in lower case. */
    default Optional<String> explainLackOf(String command) {
        return Optional.empty();
    }
}
