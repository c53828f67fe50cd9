package dev.ebb.keyspace.slots;

import dev.ebb.base.bytes.Slice;
import dev.ebb.base.slots.SlotSet;

/**
 * Which of the stored keys are this shard's to show and to delete. On a server that is no shard, all are.
 *
 * <ul>
 *   <li>A <em>frozen</em> key is neither expired nor evicted, because another shard has a copy that must stay equal.
 *   <li>A <em>hidden</em> key is frozen, and is also left out of scans, counts and notifications. It is either being
 *       imported, or has moved away and has yet to be purged.
 * </ul>
 *
 * <p>Look-ups by name do not ask: admission lets no command name such a key.
 */
public final class SlotAccess {
    private boolean isSharded;
    private SlotSet hidden = SlotSet.NONE;
    private SlotSet incoming = SlotSet.NONE;
    private SlotSet held = SlotSet.NONE;
    private SlotSet frozen = SlotSet.NONE;
    private long changes;

    /** Whether this server has {@code cluster-enabled}, and so counts its keys by slot. */
    public boolean isSharded() {
        return isSharded;
    }

    /** What HELLO and INFO call this server's mode. */
    public String mode() {
        return isSharded ? "cluster" : "standalone";
    }

    public void enable() {
        isSharded = true;
    }

    /**
     * @param newIncoming those of the hidden slots that are being imported
     * @param newHeld the slots that are about to be released, which are frozen but still shown
     */
    public void restrict(SlotSet newHidden, SlotSet newIncoming, SlotSet newHeld) {
        hidden = newHidden;
        incoming = newIncoming;
        held = newHeld.without(newHidden);
        frozen = newHidden.with(newHeld);
        changes++;
    }

    /** Rises whenever the restrictions may have changed. */
    public long changes() {
        return changes;
    }

    public SlotSet incoming() {
        return incoming;
    }

    public SlotSet held() {
        return held;
    }

    public SlotSet hidden() {
        return hidden;
    }

    public SlotSet frozen() {
        return frozen;
    }

    public boolean isHidden(Slice key) {
        return isSharded && hidden.containsKey(key);
    }

    public boolean isFrozen(Slice key) {
        return isSharded && frozen.containsKey(key);
    }
}
