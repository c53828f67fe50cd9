package dev.ebb.lab.live;

import dev.ebb.client.Client;
import dev.ebb.client.HostPort;
import dev.ebb.lab.discovery.Greeting;
import dev.ebb.lab.discovery.Locator;
import dev.ebb.lab.discovery.NodeMap;
import dev.ebb.lab.rig.Actor;
import dev.ebb.lab.rig.Gateway;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The ways for clients to reach the nodes that serve one slot. */
final class SlotGateways {
    private final Locator locator;
    private final int slot;
    private final Pace pace;
    private final OutageLog outages;

    SlotGateways(Locator locator, int slot, Pace pace) {
        this.locator = locator;
        this.slot = slot;
        this.pace = pace;
        outages = new OutageLog(PrimaryChanges.laneOf(locator.isSharded(), slot));
    }

    OutageLog outages() {
        return outages;
    }

    /** For the drill's own housekeeping, which is no part of the load and its outages. */
    Gateway primaryForHousekeeping() {
        return new Primary();
    }

    /** For housekeeping on a node that says that it is a primary, but which the clients have left. */
    Gateway strayPrimary(HostPort node) {
        return new Primary() {
            @Override
            public HostPort locate() {
                return node;
            }
        };
    }

    Gateway primary() {
        return new Primary() {
            @Override
            public void awaitTurn() {
                pace.awaitTurn();
            }

            @Override
            public void observe(Actor.Answer answer) {
                outages.observe(answer);
            }
        };
    }

    /** @param index spreads the clients over the replicas */
    Gateway replica(int index) {
        return new Replica(index);
    }

    private NodeMap.ShardNodes shard() {
        return locator.topology().ownerOf(slot);
    }

    private class Primary implements Gateway {
        @Override
        public HostPort locate() {
            return shard().primary();
        }

        @Override
        public boolean hasMovedFrom(HostPort located) {
            return !locate().equals(located);
        }

        /** A node may have lost its role since it was found. In a cluster, it then redirects by itself. */
        @Override
        public Client connect(HostPort node, Duration replyTimeout) throws IOException {
            Client client = locator.access().connectForData(node, replyTimeout);
            try {
                if (!locator.isSharded() && !Greeting.of(client).isPrimary()) {
                    throw new IOException(node + " is not the primary");
                }
                return client;
            } catch (IOException e) {
                client.close();
                throw e;
            }
        }
    }

    private final class Replica implements Gateway {
        private final int index;

        Replica(int index) {
            this.index = index;
        }

        @Override
        public HostPort locate() throws IOException {
            List<HostPort> replicas = shard().replicas();
            if (replicas.isEmpty()) {
                throw new IOException("no replica is left");
            }
            return replicas.get(index % replicas.size());
        }

        @Override
        public boolean hasMovedFrom(HostPort located) {
            return shard().primary().equals(located);
        }

        @Override
        public Client connect(HostPort node, Duration replyTimeout) throws IOException {
            Client client = locator.access().connectForData(node, replyTimeout);
            try {
                if (locator.isSharded()) {
                    client.call("READONLY");
                }
                return client;
            } catch (IOException e) {
                client.close();
                throw e;
            }
        }

        @Override
        public void awaitTurn() {
            pace.awaitTurn();
        }
    }
}
