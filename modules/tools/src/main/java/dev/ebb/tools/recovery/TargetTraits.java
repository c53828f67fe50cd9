package dev.ebb.tools.recovery;

import dev.ebb.client.Client;
import dev.ebb.client.Deployment;
import dev.ebb.client.Info;
import dev.ebb.client.Remote;
import dev.ebb.rdb.codec.DumpPayloads;
import dev.ebb.resp.Reply;
import java.io.IOException;

/**
 * Which payloads the target of a restore takes.
 *
 * @param rdbVersion the newest that it reads, if it is a Redis before 7.2
 * @param maxPayloadBytes a longer word would make it close the connection
 */
record TargetTraits(boolean isEbb, boolean isValkey, int rdbVersion, long maxPayloadBytes) {
    private static final long USUAL_MAX_BYTES = 512L << 20;

    /** @throws IOException if the server can't be reached, or is a replica that takes no writes */
    static TargetTraits of(Remote remote) throws IOException {
        try (Deployment deployment = remote.open()) {
            Client client = deployment.entry();
            // If the user may not run INFO, its error has none of these fields.
            Info info = Info.parse(client.ask("INFO").text());
            if (!deployment.isSharded() && info.says("role", "slave") && !info.says("slave_read_only", "0")) {
                String primary = info.has("master_host") && info.has("master_port")
                        ? ", " + info.text("master_host") + ":" + info.text("master_port")
                        : "";
                throw new IOException(
                        remote + " is a READONLY replica, so nothing was written. Name its primary" + primary);
            }
            boolean greetsAsValkey = client.ask("HELLO") instanceof Reply.Aggregate hello
                    && hello.items().contains(Reply.bulk("valkey"));
            long maxBytes = client.ask("CONFIG", "GET", "proto-max-bulk-len") instanceof Reply.Aggregate limit
                            && limit.items().size() == 2
                    ? Long.parseLong(limit.items().get(1).text())
                    : USUAL_MAX_BYTES;
            return new TargetTraits(
                    info.has("ebb_version") || !info.has("redis_version"),
                    greetsAsValkey || info.has("valkey_version"),
                    rdbVersionOf(info.has("redis_version") ? info.text("redis_version") : ""),
                    maxBytes);
        }
    }

    static int rdbVersionOf(String redisVersion) {
        if (redisVersion.matches("[56]\\..*")) {
            return DumpPayloads.REDIS_5_VERSION;
        }
        return redisVersion.matches("7\\.[01]\\..*") ? DumpPayloads.REDIS_7_0_VERSION : Integer.MAX_VALUE;
    }
}
