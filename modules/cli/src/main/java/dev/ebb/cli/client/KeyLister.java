package dev.ebb.cli.client;

import dev.ebb.base.slots.SlotSet;
import dev.ebb.client.Client;
import dev.ebb.client.Deployment;
import dev.ebb.client.HostPort;
import dev.ebb.resp.Reply;
import java.io.IOException;
import java.util.List;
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
        String cursor = "0";
        do {
            List<Reply> page = client.call("SCAN", cursor, "MATCH", pattern, "COUNT", Integer.toString(keysPerScan))
                    .items();
            cursor = page.get(0).text();
            printer.printAll(page.get(1).items());
        } while (!cursor.equals("0"));
    }
}
