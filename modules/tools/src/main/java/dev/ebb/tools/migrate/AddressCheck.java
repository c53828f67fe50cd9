package dev.ebb.tools.migrate;

import dev.ebb.client.Client;
import dev.ebb.client.HostPort;
import dev.ebb.client.Info;
import java.io.IOException;
import java.net.InetAddress;

/**
 * Finds a {@code --from-address} that leads to another server, before TO copies that server's data.
 *
 * <p>The address is meant for TO, and behind a tunnel or NAT it may name another machine here. So it is tried only where
 * it means the same to this tool. Otherwise {@link ReplicaSetup} finds the mistake, after the sync.
 */
record AddressCheck(MigrationServer from, MigrationServer to, MigrationOptions options) {
    void run(CheckResults results) throws IOException {
        HostPort address = options.fromAddress();
        if (address != null && !to.replication().isReplicaOf(address) && leadsElsewhere(address)) {
            results.problem("The server at " + address + " is not FROM. Correct --from-address.");
        }
    }

    private boolean leadsElsewhere(HostPort address) throws IOException {
        Info ofFrom = from.info("server");
        try {
            if (!ofFrom.has("run_id") || !meansTheSameHere(address)) {
                return false;
            }
            try (Client client = from.remote().login().connect(address, options.timeout())) {
                return !client.info("server").says("run_id", ofFrom.text("run_id"));
            }
        } catch (IOException e) {
            // TO may reach what this tool cannot. If it can't either, it copies nothing.
            return false;
        }
    }

    private boolean meansTheSameHere(HostPort address) throws IOException {
        HostPort ownAddress = to.ownAddress();
        InetAddress hostOfTo = InetAddress.getByName(to.address().host());
        boolean isDirect = ownAddress.port() == to.address().port()
                && InetAddress.getByName(ownAddress.host()).equals(hostOfTo);
        return isDirect
                && (hostOfTo.isLoopbackAddress()
                        || !InetAddress.getByName(address.host()).isLoopbackAddress());
    }
}
