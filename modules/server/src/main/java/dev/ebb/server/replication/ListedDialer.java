package dev.ebb.server.replication;

import dev.ebb.base.buffers.ByteChain;
import dev.ebb.base.bytes.Slice;
import dev.ebb.commands.Executor;
import dev.ebb.commands.Peer;
import dev.ebb.commands.Session;
import dev.ebb.commands.SessionState;
import dev.ebb.replication.link.Address;
import dev.ebb.replication.link.Dialer;
import dev.ebb.replication.link.PrimaryLink;
import org.jspecify.annotations.Nullable;

/** Shows the link to the primary among the clients, where CLIENT LIST finds it and CLIENT KILL can cut it. */
public final class ListedDialer implements Dialer {
    private final Dialer dialer;
    private final Executor executor;

    public ListedDialer(Dialer dialer, Executor executor) {
        this.dialer = dialer;
        this.executor = executor;
    }

    @Override
    public PrimaryLink dial(Address address, Listener listener) {
        return new Listed(address, listener);
    }

    private final class Listed implements PrimaryLink, Listener {
        private final Address address;
        private final Listener listener;
        private final PrimaryLink link;
        private @Nullable Session session;

        Listed(Address address, Listener listener) {
            this.address = address;
            this.listener = listener;
            link = dialer.dial(address, this);
        }

        @Override
        public void connected() {
            session = executor.newClient(new Peer() {
                @Override
                public void close() {
                    link.close();
                    closed("a client killed the link");
                }

                @Override
                public String address() {
                    return address.toString();
                }
            });
            session.attach(SessionState.flagged("M"));
            listener.connected();
        }

        @Override
        public ByteChain input() {
            return listener.input();
        }

        @Override
        public void received(int bytes) {
            listener.received(bytes);
        }

        @Override
        public void closed(String cause) {
            unlist();
            listener.closed(cause);
        }

        @Override
        public void send(Slice bytes) {
            link.send(bytes);
        }

        @Override
        public boolean hasRoom() {
            return link.hasRoom();
        }

        @Override
        public void setReading(boolean reads) {
            link.setReading(reads);
        }

        @Override
        public void close() {
            unlist();
            link.close();
        }

        private void unlist() {
            if (session != null) {
                session.closed();
                session = null;
            }
        }
    }
}
