package dev.ebb.replication.link;

import dev.ebb.base.buffers.ByteChain;

/** Opens links. */
public interface Dialer {
    /** Hears of one link, on the keyspace's thread, and never from inside a call to the dialer or to that link. */
    interface Listener {
        void connected();

        /** Where arriving bytes are to be appended, just before {@link #received}. */
        ByteChain input();

        void received(int bytes);

        /** The link could not be opened, or has ended. */
        void closed(String cause);
    }

    /** Returns at once. Until the link is connected, it can only be closed. */
    PrimaryLink dial(Address address, Listener listener);
}
