package dev.ebb.replication;

import java.util.ArrayList;
import java.util.List;

/** Notes what a failover has asked of a server's clients. */
final class RecordingClients implements Failover.ClientControl {
    final List<String> events = new ArrayList<>();

    @Override
    public void pauseWrites() {
        events.add("paused");
    }

    @Override
    public void resumeWrites() {
        events.add("resumed");
    }

    @Override
    public void demoted() {
        events.add("demoted");
    }
}
