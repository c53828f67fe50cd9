package dev.ebb.cli.client;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.client.Client;
import dev.ebb.client.Deployment;
import dev.ebb.client.HostPort;
import dev.ebb.client.KeyScan;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.Map;

/** Prints the keys that match a pattern, as SCAN returns them. */
record KeyLister(String pattern, int keysPerScan, ReplyPrinter printer) {
    void list(ServerAddress target, boolean coversEveryShard) throws IOException {
        if (!coversEveryShard) {
            try (Client client = target.connect()) {
                listOn(client);
            }
            return;
        }
        try (Deployment deployment = Deployment.at(
                target.server(), node -> target.at(HostPort.parse(node)).connect())) {
            Map<HostPort, SlotSet> shards = deployment.shards();
            for (HostPort primary : shards.keySet()) {
                listOn(deployment.connection(primary));
            }
            if (!deployment.shards().equals(shards)) {
                throw new IOException("slots moved during the scan, so keys may have been missed");
            }
        }
    }

    private void listOn(Client client) throws IOException {
        KeyScan scan = new KeyScan(client::call, "MATCH", pattern, "COUNT", Integer.toString(keysPerScan));
        while (scan.hasNextPage()) {
            printer.printAll(
                    scan.nextPage().stream().<Reply>map(Reply.Bulk::new).toList());
        }
    }
}
