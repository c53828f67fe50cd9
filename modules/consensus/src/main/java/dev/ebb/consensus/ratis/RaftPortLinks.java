package dev.ebb.consensus.ratis;

import dev.ebb.consensus.raft.Links;
import dev.ebb.consensus.raft.OlderReleaseException;
import dev.ebb.consensus.setup.PeerAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Takes every peer for one of an older release, so that members work as those do. */
public final class RaftPortLinks implements Links {
    @Override
    public CompletableFuture<byte[]> call(PeerAddress peer, Topic topic, byte[] request, Duration patience) {
        return CompletableFuture.failedFuture(new OlderReleaseException(peer.name()));
    }

    @Override
    public void serve(Topic topic, Handler handler) {}
}
