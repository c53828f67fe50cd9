package dev.ebb.replication;

import dev.ebb.replication.setup.LocalLog;
import java.util.HashMap;
import java.util.Map;

/** An AOF that keeps only the amendments to its header, and is synced as far as the test says. */
final class RecordingLog implements LocalLog {
    final Map<String, String> header = new HashMap<>();
    long syncedOffset = -1;
    Runnable onRestart = () -> {};

    @Override
    public long syncedOffset() {
        return syncedOffset;
    }

    @Override
    public void restart() {
        header.clear();
        onRestart.run();
    }

    @Override
    public void amendHeader(String field, String value) {
        header.put(field, value);
    }
}
