package dev.ebb.sharding.state;

/**
 * How far one side has come in a move.
 *
 * <pre>
 * source:  PLANNED --&gt; EXPORTING -----------&gt; RELEASED
 * target:  PLANNED --&gt; IMPORTING --&gt; READY ------------&gt; OWNED
 * </pre>
 *
 * <p>The source's commit of RELEASED is the only commit point. Until then it may commit ABORTED instead. The target may
 * abort by itself only before READY. After that it does whatever the source has committed, however long it takes to learn.
 */
public enum MovePhase {
    /** It is in the map, and in neither side's log. */
    PLANNED,
    EXPORTING,
    IMPORTING,
    /** The target's log has all the data. */
    READY,
    RELEASED,
    OWNED,
    ABORTED;

    /** Whether a target in this phase keeps the keys that have arrived, though it does not own them. */
    public boolean isIncoming() {
        return this == IMPORTING || this == READY;
    }
}
