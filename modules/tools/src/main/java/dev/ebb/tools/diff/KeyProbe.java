package dev.ebb.tools.diff;

import dev.ebb.client.Remote;
import dev.ebb.tools.sources.ServerKeys;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Compares a few keys of two running servers with one look at each, for a caller that has stopped their writes. */
public final class KeyProbe implements Closeable {
    private final LiveSide a;
    private final LiveSide b;

    /** It connects at once, so that the writes need not be stopped for that. */
    public KeyProbe(Remote a, Remote b) throws IOException {
        this.a = new LiveSide(new ServerKeys(a));
        try {
            this.b = new LiveSide(new ServerKeys(b));
        } catch (IOException e) {
            this.a.close();
            throw e;
        }
    }

    public Differences compare(List<KeyName> names, Set<Mismatch> tolerated) throws IOException {
        Map<KeyName, Fingerprint> inA = a.fetch(names);
        Map<KeyName, Fingerprint> inB = b.fetch(names);
        long nowMs = Math.max(a.clockLeadMs(), b.clockLeadMs()) + System.currentTimeMillis();
        Differences differences = new Differences(tolerated, names.size());
        for (KeyName name : names) {
            differences.add(
                    name,
                    new KeyPair(name, inA.get(name), inB.get(name), 0)
                            .asOf(nowMs)
                            .mismatches());
        }
        return differences;
    }

    @Override
    public void close() {
        a.close();
        b.close();
    }
}
