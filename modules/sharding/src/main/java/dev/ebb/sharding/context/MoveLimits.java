package dev.ebb.sharding.context;

import dev.ebb.base.settings.Directives;

/**
 * @param pieceBytes the most data in one call. Once no more than this is outstanding, the source holds the slots.
 * @param tailBytes how many bytes a source may keep on account of later writes while it is still sending the snapshot
 * @param keysPerPurge how many keys a purge looks at for one UNLINK
 */
public record MoveLimits(int pieceBytes, int tailBytes, int keysPerPurge) {
    static MoveLimits of(Directives directives) {
        return new MoveLimits(
                directives.threshold("move-piece-bytes", 128, 256 << 10),
                directives.threshold("move-tail-bytes", 512, 256 << 20),
                directives.threshold("purged-keys-per-batch", 1, 128));
    }
}
