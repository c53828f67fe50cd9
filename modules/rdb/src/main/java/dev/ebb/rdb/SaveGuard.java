package dev.ebb.rdb;

import org.jspecify.annotations.Nullable;

/** Keeps a snapshot from being published while the keyspace holds too little, or holds writes that may yet be undone. */
public interface SaveGuard {
    /** For a server whose memory is the truth. */
    SaveGuard NONE = new SaveGuard() {
        @Override
        public @Nullable String obstacle() {
            return null;
        }

        @Override
        public Clearance atCut() {
            return () -> true;
        }
    };

    /** Is asked in every turn, from when a snapshot has been written until it says yes. */
    interface Clearance {
        /** @throws WithheldException if it never will be */
        boolean isGiven() throws WithheldException;
    }

    /** Why no snapshot should be taken now, or null. */
    @Nullable
    String obstacle();

    /** @throws WithheldException if there is an obstacle */
    Clearance atCut() throws WithheldException;
}
